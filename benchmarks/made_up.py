"""Made-up documents of real size, varied enough to fill a pool."""

import random
import re
from datetime import datetime
from typing import Any

from research.models import Company, Document, Reading, Signal
from tests.support.holdings import publish
from tests.support.model_protocols import Asked

SUBJECTS = "Revenue,Gross profit,Backlog,Operating costs,Inventory,Capital spending,Royalties,Cash flow"
PRODUCTS = "sensors,valves,software,cables,pumps,batteries,licences,repairs,motors,filters,lenses,drones"
PLACES = "Europe,Japan,Brazil,Canada,India,Mexico,Korea,Australia,Texas,Norway,Egypt,Chile"
CAUSES = "tariffs,pricing,new contracts,currency moves,freight,a recall,hiring,weather,subsidies,rivalry"
QUARTERLY = (("release", "", 150), ("transcript", "", 400), ("filing", "10-Q", 1200))
"""Kind, form and sentences: about 19, 50 and 150 kB."""
SIGNALS_A_DOCUMENT = 25
NOTES_A_REPLY = 4

_SENTENCE = re.compile(r"^.* from a year earlier, which management put down to .*$", re.MULTILINE)


def sentences(seed: str, count: int) -> list[str]:
    draw = random.Random(seed)

    def one_of(words: str) -> str:
        return draw.choice(words.split(","))

    return [
        f"{one_of(SUBJECTS)} for {one_of(PRODUCTS)} in {one_of(PLACES)} came to "
        f"${draw.uniform(10, 900):.1f} million, {one_of('up,down')} {draw.uniform(1, 40):.1f}% "
        f"from a year earlier, which management put down to {one_of(CAUSES)}."
        for _ in range(count)
    ]


def publish_unread(company: Company, kind: str, length: int, at: datetime, form: str = "") -> Document:
    seed = f"{company.ticker} {kind} {at}"
    title = f"{company.name} reports quarterly results" if kind == "release" else seed
    text = "\n".join([title, *sentences(seed, length)])
    return publish(company, text, at, kind, form=form, title=title)


def publish_a_read_quarter(company: Company, at: datetime) -> None:
    """Stores a release, a call and a report, with signals as if a model had read them."""
    draw = random.Random(f"{company.ticker} {at}")
    for kind, form, length in QUARTERLY:
        document = publish_unread(company, kind, length, at, form)
        Reading.objects.create(document=document, company=company, state=Reading.State.READ)
        Signal.objects.bulk_create(
            Signal(
                document=document,
                company=company,
                type=Signal.Type.FACT,
                topic=draw.choice(["results", "product", "risk", "capital"]),
                text=found[0],
                quote=found[0],
                start=found.start(),
                end=found.end(),
                confidence=0.9,
                importance=draw.uniform(0.4, 0.9),
                direction=draw.choice([-1, 0, 1]),
                reader="claude-haiku-5-5",
            )
            for found in draw.sample(list(_SENTENCE.finditer(document.text)), SIGNALS_A_DOCUMENT)
        )


def read(asked: Asked) -> dict[str, Any]:
    """Returns a fake reader reply that quotes the first few sentences of a section."""
    note = {"type": "fact", "topic": "results", "confidence": 0.9, "importance": 0.7}
    quotes = _SENTENCE.findall(asked.text)[:NOTES_A_REPLY]
    return {"signals": [{**note, "quote": quote} for quote in quotes]}
