"""A second calculation from the raw sample files, which shares no code and no method with the product's.

It works in the shares and prices of each day, where the product restates to today's, and takes twelve months
as the last year plus the year to date less the year before's, where the product adds up quarters.
"""

import csv
import json
from datetime import date, timedelta
from functools import cache
from math import prod

FACTS = {
    "AAPL": "sec/companyfacts/CIK0000320193.json",
    "NVDA": "sec/companyfacts/CIK0001045810.json",
    "MSFT": "sec/companyfacts/CIK0000789019.json",
    "HD": "wide/companyfacts/HD_CIK0000354950.json",
    "JPM": "wide/companyfacts/JPM_trimmed.json",
    "SNOW": "wide/companyfacts/SNOW.json",
}


@cache
def company_facts(samples, ticker):
    return json.loads((samples / FACTS[ticker]).read_text())


@cache
def prices(samples, ticker):
    """Returns (day, close, dividend, split), adjusted for splits alone: the file's dividends are put back."""
    with (samples / f"yahoo/prices/{ticker}.csv").open() as file:
        rows = list(csv.DictReader(file))
    days, factor, paid_next = [], 1.0, 0.0
    for row in reversed(rows):
        close = float(row["Close"]) / factor + paid_next
        factor *= 1 - paid_next / close
        paid_next = float(row["Dividends"])
        days.append((date.fromisoformat(row["Date"][:10]), close, paid_next, float(row["Stock Splits"])))
    return days[::-1]


class ByHand:
    def __init__(self, samples, ticker):
        self.facts, self.prices = company_facts(samples, ticker)["facts"], prices(samples, ticker)
        self.splits = {day: split for day, _, _, split in self.prices if split}
        self.rows = cache(self._rows)

    def split_between(self, first, last):
        return prod(ratio for day, ratio in self.splits.items() if first < day <= last)

    def traded_at(self, day):
        return next(close for on, close, _, _ in self.prices if on == day) * self.split_between(day, date.max)

    def _rows(self, tag):
        concept = self.facts["us-gaap"].get(tag) or self.facts["dei"][tag]
        rows = (row for unit in concept["units"].values() for row in unit if row["form"] in ("10-K", "10-Q"))
        dates = ("start", "end", "filed")
        return [
            (*(date.fromisoformat(row.get(key, row["end"])) for key in dates), row["val"]) for row in rows
        ]

    def known(self, tag, day, power=0):
        """Returns each period's value as last filed before `day`. A `power` of -1 is for a share."""
        rows = sorted((row for row in self.rows(tag) if row[2] < day), key=lambda row: row[2])
        return {
            (start, end): value * self.split_between(filed, day) ** power
            for start, end, filed, value in rows[-60:]
        }

    def latest(self, tag, day, power=0):
        known = self.known(tag, day, power)
        return known[max(known)]

    def twelve_months(self, tag, day, power=0):
        known = self.known(tag, day, power)
        end = max(end for _, end in known)
        start = min(start for start, last in known if last == end)
        if (end - start).days > 350:
            return known[start, end]
        year = min(period for period in known if period[1] == start - timedelta(days=1))
        before = next(each for each in known if each[0] == year[0] and 350 < (end - each[1]).days < 380)
        return known[year] + known[start, end] - known[before]

    def pe(self, day, known_on=None):
        return self.traded_at(day) / self.twelve_months("EarningsPerShareDiluted", known_on or day, -1)

    def five_years_of_pe(self, last):
        return [self.pe(day) for day, *_ in self.prices if last - timedelta(days=1826) <= day <= last]

    def market_value(self, day):
        return self.traded_at(day) * self.latest("EntityCommonStockSharesOutstanding", day, 1)
