"""Gate 2: a model reads the briefing beside the whole pool, at temperature zero if it can."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import timedelta
from functools import partial
from importlib.resources import files
from typing import Annotated, Any

from django.conf import settings
from django.utils import timezone
from pydantic import BaseModel, BeforeValidator, Field

from audit.base.threads import in_parallel
from audit.model_io import RULES, Failure, Message, ModelRequest
from audit.replies import Unreadable, parse_reply, schema_of
from briefings.vote import RERUNS, JudgeRun, is_borderline
from briefings.writing.composition import Composition, Line
from debate.decisions.evidence import Item, defuse, fence
from debate.models import Debate
from debate.panel.context import PanelContext

MAX_TOKENS = 700
RESERVED_RUNS = 2 + RERUNS
"""A first reading, a second without the unsupported claims, and its reruns."""
# Stands in for the annex and the briefing when the judge's calls are reserved, before either exists.
_ALLOWANCE = "." * 8000


def _share(value: Any) -> Any:
    if isinstance(value, str) and value.strip().endswith("%"):
        return float(value.strip().removesuffix("%")) / 100
    return value


Score = Annotated[float, BeforeValidator(_share), Field(ge=0, le=1)]


class ClaimRuling(BaseModel, coerce_numbers_to_str=True):
    claim: str = Field(description="Its label, such as C1.")
    supported: bool


class Scores(BaseModel):
    problems: list[str] = Field(default=[], json_schema_extra={"maxItems": 5})
    rulings: list[ClaimRuling] = []
    supported: Score
    balanced: Score
    worth_attention: Score


def judge_time() -> timedelta:
    """Returns the time limit for one run of the judge, or for three reruns at once."""
    return timedelta(seconds=settings.FINAGENT_DEBATE_DEADLINE_SECONDS / 2)


def longest_judging() -> timedelta:
    """Returns how long the judge can take: two readings, each with its reruns."""
    return 4 * judge_time()


def has_judge(debate: Debate) -> bool:
    return not debate.rules_only and debate.routes["judge"] != RULES


def judge_reservations(debate: Debate, hearing: int = 0) -> list[ModelRequest]:
    context, runs = _context(debate, hearing), range(RESERVED_RUNS) if has_judge(debate) else ()
    # Held until the judge's last round could end, or they would be released as abandoned.
    held_until = max(debate.deadline, timezone.now()) + longest_judging()
    return [replace(judge_request(context, _ALLOWANCE, run), deadline=held_until) for run in runs]


def judge_of(debate: Debate, hearing: int = 0) -> Callable[[Composition, int], list[JudgeRun]]:
    """Returns the judge as the gates ask it."""
    return partial(read_briefing, _context(debate, hearing), debate.annex())


def read_briefing(
    context: PanelContext, annex: Sequence[Item], briefing: Composition, first_run: int = 0
) -> list[JudgeRun]:
    """Has the judge score the briefing and rule on each of its claims."""
    material = judge_material(briefing.text, annex, briefing.claims)
    return judge_runs(context, material, briefing.claims, first_run)


def _context(debate: Debate, retry: int) -> PanelContext:
    """Returns the judge's context. A retry gets new call keys, or it would reuse an unreadable reply."""
    context = PanelContext.for_debate(debate)
    if not retry:
        return context
    return replace(context, names={"judge": f"{context.names['judge']}:again{retry}"})


def judge_material(briefing_text: str, annex: Sequence[Item], claims: Sequence[Line] = ()) -> str:
    """What the judge reads after the pool."""
    lines = [fence(item.line for item in annex)] if annex else []
    lines += ["<briefing>", *map(defuse, briefing_text.splitlines()), "</briefing>"]
    if claims:
        labelled = (defuse(f"C{number}: {_with_doubt(claim)}") for number, claim in enumerate(claims, 1))
        lines += ["<claims>", *labelled, "</claims>"]
    return "\n".join(lines)


def _with_doubt(claim: Line) -> str:
    return f"{claim} Doubt: {claim.doubt}." if claim.doubt else str(claim)


def judge_runs(
    context: PanelContext, material: str, claims: Sequence[Line] = (), first_run: int = 0
) -> list[JudgeRun]:
    """Makes one run, and three more if its score is borderline or may owe something to chance."""
    ask = partial(_ask, context, material, claims)
    first = ask(first_run)
    # A first reading that takes a claim out is followed by a second, which gets the reruns instead.
    is_settled = not is_borderline(first) or (first.unsupported and not first_run)
    if is_settled and not first.sampled:
        return [first]
    return [first, *in_parallel([partial(ask, first_run + 1 + rerun) for rerun in range(RERUNS)])]


def _ask(context: PanelContext, material: str, claims: Sequence[Line], run: int) -> JudgeRun:
    reply = context.call(judge_request(context, material, run))
    if isinstance(reply, Failure):
        return JudgeRun(error=reply.detail)
    try:
        scores = parse_reply(reply.text, Scores)
    except Unreadable as problem:
        return JudgeRun(reply.model, error=f"Its reply could not be read: {problem}.")
    labelled = {str(number): claim.text for number, claim in enumerate(claims, 1)}
    refused = [_label_number(ruling.claim) for ruling in scores.rulings if not ruling.supported]
    if not set(refused) <= labelled.keys():  # Sending it anyway could send the claim that was meant.
        return JudgeRun(
            reply.model, error="Its reply could not be read: it ruled on a claim that is not there."
        )
    upheld = {_label_number(ruling.claim) for ruling in scores.rulings if ruling.supported}
    doubted = [str(number) for number, claim in enumerate(claims, 1) if claim.doubt]
    refused += [number for number in doubted if number not in upheld]
    return JudgeRun(
        reply.model,
        scores.supported,
        scores.balanced,
        scores.worth_attention,
        tuple(scores.problems),
        unsupported=tuple(dict.fromkeys(labelled[number] for number in refused)),
        sampled=reply.temperature is None,
    )


def _label_number(label: str) -> str:
    """Reads "C2", "2" or "C2: the claim's words" as "2"."""
    found = re.match(r"\W*(?:c|claim)?\s*(\d+)\b", label, re.IGNORECASE)
    return found[1] if found else ""


def judge_request(context: PanelContext, material: str, run: int) -> ModelRequest:
    return ModelRequest(
        key=context.key("judge", run),
        slot="judge",
        system=files("briefings").joinpath("prompts", "judge.txt").read_text(encoding="utf-8"),
        # Not marked for caching: most briefings need one run, and a cache write costs extra.
        messages=(Message("user", context.pool.text + material),),
        max_tokens=MAX_TOKENS,
        deadline=timezone.now() + judge_time(),
        schema=schema_of(Scores),
        temperature_zero=True,
        ticker=context.ticker,
        debate_id=context.debate_id,
    )
