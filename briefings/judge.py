"""Gate 2: a model at temperature zero reads the briefing beside the whole pool."""

from collections.abc import Sequence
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
from debate.decisions.evidence import Item, defuse, fence
from debate.models import Debate
from debate.panel.context import PanelContext

MAX_TOKENS = 600
# Stands in for the annex and the briefing when the judge's calls are reserved, before either exists.
_ALLOWANCE = "." * 8000


def _share(value: Any) -> Any:
    if isinstance(value, str) and value.strip().endswith("%"):
        return float(value.strip().removesuffix("%")) / 100
    return value


Score = Annotated[float, BeforeValidator(_share), Field(ge=0, le=1)]


class Scores(BaseModel):
    problems: list[str] = Field(default=[], json_schema_extra={"maxItems": 5})
    supported: Score
    balanced: Score
    worth_attention: Score


def judge_time() -> timedelta:
    """Returns the time limit for each of the judge's two rounds."""
    return timedelta(seconds=settings.FINAGENT_DEBATE_DEADLINE_SECONDS / 2)


def has_judge(debate: Debate) -> bool:
    return not debate.rules_only and debate.routes["judge"] != RULES


def judge_reservations(debate: Debate, hearing: int = 0) -> list[ModelRequest]:
    context, runs = _context(debate, hearing), range(1 + RERUNS) if has_judge(debate) else ()
    # Held until the judge's last round could end, or they would be released as abandoned.
    held_until = max(debate.deadline, timezone.now()) + 2 * judge_time()
    return [replace(judge_request(context, _ALLOWANCE, run), deadline=held_until) for run in runs]


def judge(debate: Debate, briefing_text: str, hearing: int = 0) -> list[JudgeRun]:
    return judge_runs(_context(debate, hearing), judge_material(briefing_text, debate.annex()))


def _context(debate: Debate, retry: int) -> PanelContext:
    """Returns the judge's context. A retry gets new call keys, or it would reuse an unreadable reply."""
    context = PanelContext.for_debate(debate)
    if not retry:
        return context
    return replace(context, names={"judge": f"{context.names['judge']}:again{retry}"})


def judge_material(briefing_text: str, annex: Sequence[Item]) -> str:
    """What the judge reads after the pool."""
    lines = [fence(item.line for item in annex)] if annex else []
    return "\n".join([*lines, "<briefing>", *map(defuse, briefing_text.splitlines()), "</briefing>"])


def judge_runs(sitting: PanelContext, material: str) -> list[JudgeRun]:
    first = _ask(sitting, material, 0)
    if not is_borderline(first):
        return [first]
    return [first, *in_parallel([partial(_ask, sitting, material, run + 1) for run in range(RERUNS)])]


def _ask(context: PanelContext, material: str, run: int) -> JudgeRun:
    reply = context.call(judge_request(context, material, run))
    if isinstance(reply, Failure):
        return JudgeRun(error=reply.detail)
    try:
        scores = parse_reply(reply.text, Scores)
    except Unreadable as problem:
        return JudgeRun(reply.model, error=f"Its reply could not be read: {problem}.")
    return JudgeRun(
        reply.model, scores.supported, scores.balanced, scores.worth_attention, tuple(scores.problems)
    )


def judge_request(sitting: PanelContext, material: str, run: int) -> ModelRequest:
    return ModelRequest(
        key=sitting.key("judge", run),
        slot="judge",
        system=files("briefings").joinpath("prompts", "judge.txt").read_text(encoding="utf-8"),
        # Not marked for caching: most briefings need one run, and a cache write costs extra.
        messages=(Message("user", sitting.pool.text + material),),
        max_tokens=MAX_TOKENS,
        deadline=timezone.now() + judge_time(),
        schema=schema_of(Scores),
        temperature_zero=True,
        ticker=sitting.ticker,
        debate_id=sitting.debate_id,
    )
