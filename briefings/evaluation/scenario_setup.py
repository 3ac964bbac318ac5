"""Puts each scenario through the real stores, reader, triage and pool, in a database that is thrown away."""

import os
import pickle
import random
import shutil
import sqlite3
import subprocess
import sys
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from django.conf import settings
from django.db import connection

from audit.base.days import NEW_YORK
from audit.model_io import RULES
from briefings.evaluation.cases import Day, Writing
from briefings.writing.case import Case
from debate.decisions.triage import Triage, triage
from debate.inputs.gather import freeze_look, look_at
from debate.models import Pool
from research.broker_accounts import hold_in_default_account
from research.documents.reading import read_pending
from research.documents.store import add_computed_signal, store_document
from research.documents.written_events import add_written_events
from research.financials.filed.store import store_company_facts
from research.market.prices import store_bars
from research.market.types import Bar
from research.models import Company, Document
from research.parsed import ParsedDocument
from research.tickers import BENCHMARK
from research.trading_days import opening_time, shift

# Fixed, so that a scenario's pool is the same bytes on any day and its answers can be reused.
AS_OF = datetime(2026, 4, 30, 8, tzinfo=NEW_YORK)
BLANK = "blank.sqlite3"
LAST_CLOSE = date(2026, 4, 29)
FIRST_QUARTERS = (("2025-01-01", "2025-03-31"), ("2026-01-01", "2026-03-31"))
FOURTH_QUARTERS = (("2024-10-01", "2024-12-31"), ("2025-10-01", "2025-12-31"))


@dataclass(frozen=True)
class Staged:
    case: Case
    decision: Triage
    pool: Pool
    """Never saved."""


def stage(days: Sequence[Day]) -> dict[Day, Staged]:
    """Builds each day's pool in a child process, which has an empty home and is offline."""
    with TemporaryDirectory(prefix="finagent-eval-") as folder:
        _copy_schema(Path(folder, BLANK))
        environment = os.environ | {
            "DJANGO_SETTINGS_MODULE": "finagent.settings",
            "FINAGENT_HOME": folder,
            "FINAGENT_OFFLINE": "1",
            "FINAGENT_MODEL_READER": RULES,
            "FINAGENT_POOL_TOKENS": str(settings.FINAGENT_POOL_TOKENS),
        }
        program = f"import django; django.setup(); from {__name__} import _stage_input; _stage_input()"
        child = subprocess.run(
            [sys.executable, "-P", "-c", program],
            input=pickle.dumps(days),
            stdout=subprocess.PIPE,
            env=environment,
            check=True,
        )
    return pickle.loads(child.stdout)


def _stage_input() -> None:
    """Runs in `stage`'s child process: reads the days from stdin and writes their pools to stdout."""
    days, blank = pickle.load(sys.stdin.buffer), settings.FINAGENT_HOME / BLANK
    database = shutil.copyfile(blank, connection.settings_dict["NAME"])
    fund = Company.objects.create(ticker=BENCHMARK, name="A fictional index fund", is_fund=True)
    _hold(fund, 200, _bars(BENCHMARK, LAST_CLOSE, 500, move=0.1, trend=2, noise=0.4))
    connection.close()
    shutil.copyfile(database, blank)
    staged = {}
    for day in dict.fromkeys(days):
        staged[day] = _look(_store(day), day.asked)
        connection.close()
        shutil.copyfile(blank, database)
    pickle.dump(staged, sys.stdout.buffer)


def _copy_schema(path: Path) -> None:
    """Copies the database's schema without its rows, which is seconds faster than migrating."""
    with connection.cursor() as cursor:
        # A full-text table goes first, since it creates some of the others itself.
        cursor.execute(
            "SELECT name, sql FROM sqlite_master WHERE name NOT LIKE 'sqlite%' "
            "ORDER BY type != 'table', sql NOT LIKE 'CREATE VIRTUAL%'"
        )
        definitions = cursor.fetchall()
    with closing(sqlite3.connect(path)) as copy, copy:
        copy.execute("BEGIN")
        for name, sql in definitions:
            if not copy.execute("SELECT 1 FROM sqlite_master WHERE name = ?", [name]).fetchone():
                copy.execute(sql)


def _look(company: Company, asked: bool) -> Staged:
    look = look_at(company, AS_OF)
    frozen = freeze_look(look)
    items = [item.to_json() for item in frozen.items]
    pool = Pool(as_of=AS_OF, hash=frozen.hash, text=frozen.text, items=items, gaps=list(frozen.gaps))
    decision = triage(look.situation, [], named=asked)
    case = Case(
        company.ticker,
        company.name,
        str(company),
        {item.id: item for item in frozen.items},
        {event.key: frozen.item_ids.get(event.key, "") for event in decision.events},
        frozen.gaps,
        look.situation.failed_checks,
    )
    return Staged(case, decision, pool)


def _store(day: Day) -> Company:
    company = Company.objects.create(ticker=day.ticker, name=day.name)
    last_day = shift(LAST_CLOSE, -day.price_age)
    _hold(company, 150, _bars(day.ticker, last_day, 60, move=day.move, trend=day.trend, noise=1.2))

    # The figures are the first quarter's once its results are out, and until then the fourth's.
    reported = any(
        each.kind in ("release", "10-Q") and each.age in (0, "overnight") for each in day.documents
    )
    quarters, filed = (FIRST_QUARTERS, "2026-04-29") if reported else (FOURTH_QUARTERS, "2026-02-10")
    concepts = {}
    for tag, millions in {"Revenues": day.revenue, "OperatingIncomeLoss": day.profit}.items():
        rows = [
            {"start": start, "end": end, "val": value * 1e6, "form": "10-Q", "filed": filed}
            for (start, end), value in zip(quarters, millions, strict=True)
        ]
        concepts[tag] = {"units": {"USD": rows}}
    store_company_facts(company, {"facts": {"us-gaap": concepts}})

    annual = Writing(kind="10-K", age=55, text=f"{day.name} annual report")
    stored = {each: store_document(_parsed(each), [company])[0] for each in (annual, *day.documents)}
    Document.objects.update(fetched_at=AS_OF)
    _read(company)
    for writing, document in stored.items():
        add_written_events(document, company, writing.events)
    return company


def _read(company: Company) -> None:
    """Reads the documents by rules, then adds each skipped sentence as a signal with no direction.

    A scenario's label depends on every sentence.
    """
    read_pending(company, AS_OF)
    for document in company.documents.all():
        quotes = [signal.quote for signal in document.signals.all()]
        for line in document.text.splitlines()[1:]:
            if not any(line in quote for quote in quotes):
                add_computed_signal(document, company, quote=line, topic="other", importance=0.5)


def _parsed(writing: Writing) -> ParsedDocument:
    text = "\n".join(line.strip() for line in writing.text.strip().splitlines())
    form, *items = ("",) if writing.kind in Document.Kind else writing.kind.split()
    return ParsedDocument(
        kind="filing" if form else writing.kind,
        title=text.partition("\n")[0],
        text=text,
        form=form,
        items=tuple(items),
        published_at=_published(writing.age),
    )


def _published(age: int | str) -> datetime | None:
    if isinstance(age, int):
        return opening_time(shift(LAST_CLOSE, -age))
    return AS_OF - timedelta(hours=1) if age == "overnight" else None


def _hold(company: Company, quantity: int, bars: list[Bar]) -> None:
    hold_in_default_account(company, Decimal(quantity))
    store_bars(company, bars, "fictional")


def _bars(seed: str, last_day: date, price: float, *, move: float, trend: float, noise: float) -> list[Bar]:
    """Generates a seeded random walk back from the last day. It ends calm, so that only `move` is news."""
    rng = random.Random(seed)
    shocks = [rng.gauss(0, noise) for _ in range(60)]
    steps = [0, 0, *(shock - fmean(shocks) + trend / 60 for shock in shocks), 0, 0, 0]
    volume = round(1e6 * (1 + abs(move) / 4))
    bars = [Bar(last_day, round(Decimal(price * (1 + move / 100)), 2), volume=volume)]
    for step in steps:
        usual = rng.randint(900_000, 1_100_000)
        bars.append(Bar(shift(bars[-1].date, -1), round(Decimal(price), 2), volume=usual))
        price /= 1 + step / 100
    return bars
