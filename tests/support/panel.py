"""Scripts the model server as reader, five personas and judge, each answering from its own prompt."""

import re
from dataclasses import dataclass, field

import pytest

from audit.model_io import PERSONA_SLOTS

_ITEM = re.compile(r"^\[(E\d+)\](?: NEW)? (.*) \([^\n]*\)$", re.MULTILINE)
_BRIEF = re.compile(rf"Your brief: (?:the )?({'|'.join(PERSONA_SLOTS)})\b")


def role_of(asked):
    fields = (asked.schema or {}).get("properties", {})
    if "claims" in fields or asked.tools:  # A local model that may use a tool is sent no schema.
        return _BRIEF.findall(asked.text)[-1]
    return "judge" if "supported" in fields else "reader"


def items_in(asked):
    """The evidence in a prompt: each id's text."""
    return {
        item_id: text.rsplit(" (", text.count(" (") - text.count(")"))[0]
        for item_id, text in _ITEM.findall(asked.text)
    }


def claim(text, *evidence, leans="neutral", derivations=(), **parts):
    """`parts` are `why` and `thesis`, which a model may leave out."""
    return {
        "text": text,
        "evidence": list(evidence),
        "derivations": list(derivations),
        "leans": leans,
    } | parts


def opinion(asked, stance="bullish", conviction="strong", *, veto=False, claims=None):
    """By default it repeats one item of the pool, a different one for each persona."""
    if claims is None:
        items = list(items_in(asked).items())
        item_id, text = items[PERSONA_SLOTS.index(role_of(asked)) % len(items)]
        claims = [claim(text, item_id, leans=stance)]
    return {
        "claims": claims,
        "stance": stance,
        "conviction": conviction,
        "would_change_mind": "The next report.",
        "veto": veto,
    }


def scores(lowest, *problems):
    return {"problems": list(problems), "supported": lowest, "balanced": 0.95, "worth_attention": 0.95}


def refusing(*words, score=0.9):
    """A judge that rules each claim with any of `words` unsupported, and gives `score` once none is left."""

    def answer(asked):
        rulings = [
            {"claim": label, "supported": not any(word in text for word in words)}
            for label, text in re.findall(r"^(C\d+): (.*)$", asked.text, re.MULTILINE)
        ]
        return scores(score if all(ruling["supported"] for ruling in rulings) else 0.3) | {"rulings": rulings}

    return answer


@dataclass
class Panel:
    """Strongly bullish and well judged, until `roles` gives a role another answer or a function."""

    roles: dict = field(default_factory=dict)
    asked: dict = field(default_factory=dict)

    def __call__(self, asked):
        role = role_of(asked)
        self.asked.setdefault(role, []).append(asked)
        answer = self.roles.get(role, {"judge": scores(0.9), "reader": {"signals": []}}.get(role, opinion))
        return answer(asked) if callable(answer) else answer

    def everyone(self, answer):
        self.roles.update(dict.fromkeys(PERSONA_SLOTS, answer))

    def calls(self, role):
        return len(self.asked.get(role, ()))


def in_turn(*answers):
    """One answer a call; the last one from then on."""
    waiting = list(answers)

    def answer(asked):
        current = waiting.pop(0) if len(waiting) > 1 else waiting[0]
        return current(asked) if callable(current) else current

    return answer


@pytest.fixture
def panel(model_server):
    model_server.script = Panel()
    return model_server.script
