"""A stand-in for the SEC's EDGAR: made-up filings, the real samples where they exist, and its errors."""

import json
from datetime import datetime
from html import escape

import pytest

from audit.base.days import NEW_YORK
from tests.support import sec_feed
from tests.support.loopback import LoopbackServer, Response
from tests.support.samples import SAMPLES

CONTACT = "Finance Agent tests tests@example.com"
COLUMNS = ("accessionNumber", "filingDate", "reportDate", "acceptanceDateTime", "form", "items", "fileNumber")
ERRORS = {
    "undeclared": (403, "SEC.gov | Your Request Originates from an Undeclared Automated Tool"),
    "rate": (403, "SEC.gov | Request Rate Threshold Exceeded"),
    "missing": (404, "Not Found"),
    "down": (503, "Service Unavailable"),
}
# Accession: when it was accepted in New York, and the sample. An EX-99.1 gets a made-up 8-K as its cover.
SAMPLE_FILINGS = {
    320193: {
        "0000320193-24-000123": ("2024-11-01 06:01:36", "filings/AAPL_10-K_2024-11-01.html"),
        "0000320193-25-000007": ("2025-01-30 16:30:23", "8k/AAPL_EX-99.1_2025-01-30.html"),
        "0000320193-25-000055": ("2025-05-01 16:30:21", "8k/AAPL_EX-99.1_2025-05-01.html"),
        "0000320193-25-000057": ("2025-05-02 06:00:46", "filings/AAPL_10-Q_2025-05-02.html"),
        "0000320193-25-000071": ("2025-07-31 16:30:25", "8k/AAPL_EX-99.1_2025-07-31.html"),
        "0000320193-25-000073": ("2025-08-01 06:00:42", "filings/AAPL_10-Q_2025-08-01.html"),
        "0000320193-25-000077": ("2025-10-30 16:30:35", "8k/AAPL_EX-99.1_2025-10-30.html"),
        "0001140361-26-006577": ("2026-02-24 16:55:58", "8k/AAPL_8-K_2026-02-24.html"),
        "0001214128-26-000004": ("2026-02-26 18:32:41", "form4/AAPL_form4_2026-02-24.xml"),
    },
    1045810: {
        "0001045810-25-000023": ("2025-02-26 16:48:33", "filings/NVDA_10-K_2025-02-26.html"),
        "0001045810-25-000209": ("2025-08-27 16:52:07", "filings/NVDA_10-Q_2025-08-27.html"),
    },
    1318605: {
        "0001628280-25-003063": ("2025-01-29 20:42:33", "filings/TSLA_10-K_2025-01-30.html"),
        "0001628280-25-035806": ("2025-07-23 20:23:31", "filings/TSLA_10-Q_2025-07-24.html"),
    },
    789019: {},
}


def page(*paragraphs):
    return f"<html><body>{''.join(f'<p>{text}</p>' for text in paragraphs)}</body></html>"


class SecServer(LoopbackServer):
    """Lists only the filings that it can serve. `environment` points a subprocess at it."""

    def __init__(self, samples=SAMPLES):
        super().__init__()
        self.environment = {
            "FINAGENT_SEC_URL": self.url,
            "FINAGENT_SEC_CONTACT": CONTACT,
            "FINAGENT_OFFLINE": "0",
        }
        self._names, self._tickers, self._rows, self._failures = {}, {}, {}, {}
        self._held_until = {}
        self._samples = samples / "sec" if samples and samples.is_dir() else None
        self.routes["/files/company_tickers.json"] = self._ticker_list
        self.routes[sec_feed.PATH] = self.feed = sec_feed.CurrentFeed()
        self.not_yet_listed = set()
        """Accessions that the feed has, and that their company's list still lacks."""
        if self._samples:
            self._serve_samples()

    def add_company(self, ticker, name=None, cik=None, facts=None):
        """Returns its CIK. Give the same `cik` for a second share class, and no ticker for a fund manager."""
        cik = cik or 9_000_001 + len(self._names)
        self._names[cik] = name or f"{ticker} Inc."
        self._rows.setdefault(cik, [])
        if ticker:
            self._tickers[ticker.replace(".", "-")] = cik
        self.routes[f"/submissions/CIK{cik:010d}.json"] = lambda request: self._submissions(cik)
        if facts:
            self.routes[f"/api/xbrl/companyfacts/CIK{cik:010d}.json"] = Response(facts)
        return cik

    def file(self, filer, form, body, accepted, *, items=(), period="", exhibits=None, held=True, by=None):
        """File for a ticker or CIK. `accepted` is a time, in New York unless it says; returns the accession.

        `body` and the values of `exhibits` ({"EX-99.1": ...}) are HTML, XML or plain sentences.
        What is accepted after 17:30 is held until the next weekday's morning, unless it is an insider's form.
        A test that files at the real time passes `held=False`, so as to pass in the evening too.
        With `by`, the CIK of a holder or a bidder, `filer` is the subject, and both list the filing.
        """
        cik = self._tickers.get(str(filer).replace(".", "-"), filer)
        cik = self.add_company(cik) if isinstance(cik, str) else cik
        accepted = datetime.fromisoformat(str(accepted))
        accepted = accepted.astimezone(NEW_YORK) if accepted.tzinfo else accepted.replace(tzinfo=NEW_YORK)
        filed = sec_feed.filing_day(form, accepted) if held else accepted.date()
        if not held and accepted.hour < 6:
            # The SEC is shut then, so the list would pass for one in UTC. An older morning's row settles it.
            older = f"{cik:010d}-19-{len(self._rows[cik]):06d}"
            self._rows[cik].append((older, "2019-03-04", "", "2019-03-04T07:00:00.000Z", "S-8", "", "001-1"))
        accession = f"{cik:010d}-{accepted:%y}-{900_001 + len(self._rows[cik])}"
        # Despite the Z, as in some real lists, this is New York's clock.
        stamp = f"{accepted:%Y-%m-%dT%H:%M:%S}.000Z"
        if filed > accepted.date():
            self._held_until[accession] = sec_feed.release_time(form, accepted)
        self._rows[cik].append((accession, str(filed), str(period), stamp, form, ",".join(items), "001-1"))
        if by and by != cik:
            self._rows[by].append((*self._rows[cik][-1][:-1], ""))
        files = {form: body, **(exhibits or {})}
        parties = {"Subject": cik, "Filed by": by} if by else {"Filer": cik}
        for role, party in parties.items():
            self._serve_filing(
                party, accession, f"{accepted:%Y-%m-%d %H:%M:%S}", filed, files, period, parties
            )
            self.feed.add(party, self._names[party], accession, form, accepted, items, held, role)
        return accession

    def fail(self, error, containing=""):
        """Answer paths that contain the text with one of ERRORS, or with a Response."""
        if not isinstance(error, Response):
            status, title = ERRORS[error]
            error = Response(f"<html><head><title>{title}</title></head></html>", status)
        self._failures[containing] = error

    def recover(self):
        self._failures.clear()

    def respond(self, request):
        failures = (error for text, error in self._failures.items() if text in request.path)
        return next(failures, None) or super().respond(request)

    def _ticker_list(self, request):
        rows = [{"cik_str": cik, "ticker": t, "title": self._names[cik]} for t, cik in self._tickers.items()]
        if self._samples:
            rows += json.loads((self._samples / "reference/company_tickers.json").read_bytes()).values()
        return Response(dict(enumerate(rows)))

    def _submissions(self, cik):
        held = {accession for accession, until in self._held_until.items() if until > self.feed.now()}
        listed = (row for row in self._rows[cik] if row[0] not in held | self.not_yet_listed)
        rows = sorted(listed, key=lambda row: row[3], reverse=True)
        recent = {name: [row[index] for row in rows] for index, name in enumerate(COLUMNS)}
        return Response({"name": self._names[cik], "filings": {"recent": recent, "files": []}})

    def _serve_filing(self, cik, accession, accepted, filed, files, period="", parties=None):
        folder = f"/Archives/edgar/data/{cik}/{accession.replace('-', '')}"
        rows = []
        for number, (kind, body) in enumerate(files.items(), 1):
            content = body if isinstance(body, bytes) else (body if "<" in body else page(body)).encode()
            is_xml = content.lstrip().startswith(b"<") and b"<html" not in content[:3000].lower()
            name = f"document{number}.{'xml' if is_xml and b'<TYPE>' not in content[:100] else 'htm'}"
            self.routes[f"{folder}/{name}"] = Response(content)
            for path in [f"{folder}/xslF345X05/{name}"] * name.endswith(".xml") + [f"{folder}/{name}"]:
                cells = (number, kind, f'<a href="{path}">{name}</a>', kind, len(content))
                rows.append(f"<tr>{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>")
        named = "".join(
            f'<span class="companyName">{escape(self._names[party])} ({role})\n <acronym>CIK</acronym>: '
            f'<a href="/cgi-bin/browse-edgar">{party:010d} (see all company filings)</a></span>'
            for role, party in (parties or {}).items()
        )
        self.routes[f"{folder}/{accession}-index.html"] = Response(
            f'<html><body><div class="formGrouping"><div class="infoHead">Filing Date</div>'
            f'<div class="info">{filed}</div><div class="infoHead">Accepted</div>'
            f'<div class="info">{accepted}</div></div><div class="formGrouping">'
            f'<div class="infoHead">Period of Report</div><div class="info">{period}</div></div>'
            f'<table class="tableFile"><tr><th>Seq</th></tr>{"".join(rows)}</table>{named}</body></html>'
        )

    def _serve_samples(self):
        for path in (self._samples / "companyfacts").iterdir():
            self.routes[f"/api/xbrl/companyfacts/{path.name}"] = lambda _, p=path: Response(p.read_bytes())
        for cik, filings in SAMPLE_FILINGS.items():
            real = json.loads((self._samples / f"submissions/CIK{cik:010d}.json").read_bytes())
            self.add_company(real["tickers"][0], real["name"], cik)
            for row in zip(*(real["filings"]["recent"][name] for name in COLUMNS), strict=True):
                if row[0] not in filings:
                    continue
                accepted, sample = filings[row[0]]
                files = {row[4]: (self._samples / sample).read_bytes()}
                if "EX-99.1" in sample:
                    cover = page(
                        "FORM 8-K",
                        "Item 2.02 Results of Operations and Financial Condition.",
                        f"The press release of {row[1]} is attached as Exhibit 99.1.",
                    )
                    files = {row[4]: cover, "EX-99.1": files[row[4]]}
                self._rows[cik].append((*row[:3], f"{accepted.replace(' ', 'T')}.000Z", *row[4:]))
                self._serve_filing(cik, row[0], accepted, row[1], files, row[2])
                at = datetime.fromisoformat(accepted).replace(tzinfo=NEW_YORK)
                self.feed.add(cik, real["name"], row[0], row[4], at, filter(None, row[5].split(",")))


@pytest.fixture
def sec_server(settings):
    with SecServer() as server:
        settings.FINAGENT_OFFLINE = False
        settings.FINAGENT_SEC_URL = server.url
        settings.FINAGENT_SEC_CONTACT = CONTACT
        settings.FINAGENT_SEC_REQUESTS_PER_SECOND = 500
        yield server
