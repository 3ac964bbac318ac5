"""A made-up takeover, and what a model reader would answer for its documents."""

from finagent.management.base import moment
from tests.support.holdings import publish

AGREED = "Acme Works Inc. has agreed to be acquired by Norvane Holdings for $250.00 per share in cash."
VOTE = "Shareholders will vote at a special meeting on May 12, 2026."
ENDED = "Acme Works Inc. and Norvane Holdings have terminated their merger agreement."
PLAINLY = "Norvane Holdings will buy Acme Works for $250.00 a share in cash."


def term(name, value, quote, **more):
    return {"name": name, "value": value, "quote": quote, **more}


def reader(summary=PLAINLY):
    """Answers for whichever of these sentences its excerpt holds."""
    deal = {"ticker": "ACME", "kind": "takeover", "side": "target", "new": True}
    events = [
        deal
        | {
            "stage": "agreed",
            "quote": AGREED,
            "text": summary,
            "terms": [term("party", "Norvane Holdings", AGREED), term("cash", "$250.00", AGREED)],
            "dates": [term("vote", "May 12, 2026", VOTE, status="set")],
        },
        deal | {"stage": "ended", "quote": ENDED, "terms": [term("party", "Norvane Holdings", ENDED)]},
    ]
    return lambda asked: {"signals": [], "events": [each for each in events if each["quote"] in asked.text]}


def announce(company, at, *sentences, kind="release", **fields):
    title = f"Acme Works on {at[:10]}"
    return publish(company, "\n".join([title, *sentences]), moment(at), kind, title=title, **fields)
