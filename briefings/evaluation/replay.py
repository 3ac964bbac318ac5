"""Works a stored debate out again, as it was or with other models and thresholds.

It writes only to the event log and, if a model is asked, to the ledger. So it can neither push nor change
what counts as debated, told or scored.
"""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from copy import copy
from dataclasses import asdict, dataclass
from decimal import Decimal
from difflib import ndiff

from django.utils import timezone
from pydantic import ValidationError

from audit.base.errors import UserError
from audit.budget import total_cost
from audit.log import loggable
from audit.model_io import PERSONA_SLOTS, RULES
from audit.models import Event
from audit.routing import current_routes
from briefings.compose import call_words
from briefings.evaluation.panel_run import RULES_ROUTES, PanelRun, chosen_models
from briefings.gates import Case, run_gates
from briefings.judge import has_judge, judge_material
from briefings.models import Briefing
from briefings.vote import PASS_MARK, JudgeRun
from debate.decisions.answer_schema import Answer
from debate.decisions.review import Review, review
from debate.decisions.rulebook import Ruling
from debate.models import Debate, Opinion
from debate.records import log


@dataclass(frozen=True)
class Changes:
    """What to do differently. With none, the replay must come out the same."""

    model: str = ""
    judge_model: str = ""
    pass_mark: float | None = None
    without: tuple[str, ...] = ()
    """Personas whose opinions are left out."""

    @property
    def may_pay(self) -> bool:
        return bool({self.model, self.judge_model} - {"", RULES})

    def __bool__(self) -> bool:
        return self != Changes()


@dataclass(frozen=True)
class Step:
    name: str
    stored: tuple[str, ...]
    replayed: tuple[str, ...]

    @property
    def identical(self) -> bool:
        return self.stored == self.replayed

    @property
    def difference(self) -> list[str]:
        """Stored lines marked `-`, and replayed ones `+`."""
        return [line for line in ndiff(self.stored, self.replayed) if line[0] in "-+" and line[1:].strip()]


@dataclass(frozen=True)
class Replay:
    briefing: Briefing
    changes: Changes
    steps: tuple[Step, ...]
    alterations: tuple[str, ...]
    """Where the stored inputs are not what the event log and the pool's hash say they were."""
    call: str
    outcome: str
    text: str
    note: str
    cost_usd: Decimal

    @property
    def identical(self) -> bool:
        return not self.alterations and all(step.identical for step in self.steps)

    @property
    def ok(self) -> bool:
        return not self.alterations if self.changes else self.identical

    @property
    def finding(self) -> str:
        if self.alterations:
            return "The stored record has been altered."
        if self.changes:
            return (
                "Those changes make no difference." if self.identical else "Those changes make a difference."
            )
        if self.identical:
            return "Identical: the stored answers lead to the same claims, verdict, briefing and outcome."
        return "Not identical: the stored record, or the code that reads it, has changed since."


def replay(briefing: Briefing, changes: Changes) -> Replay:
    began = timezone.now()
    debate = copy(briefing.debate)  # Its routes are changed below, and never saved.
    stored = {opinion.persona: opinion for opinion in debate.opinions.all()}
    stored_runs = [judgement.judge_run() for judgement in briefing.last_hearing()]

    with chosen_models(changes.model, changes.judge_model) if changes.may_pay else nullcontext():
        debate.routes = _routes(debate.routes, changes)
        if debate.rules_only and changes.judge_model not in ("", RULES):
            raise UserError("What the rules write is never judged: add --model, or leave out --judge-model.")
        panel = PanelRun("replay", debate.pool, debate.subject, debate.routes)
        opinions = panel.opinions() if changes.model else _checked_again(debate, stored)
        opinions |= dict.fromkeys(changes.without, Review(abstention="It was left out of this replay."))

        def ask_judge(text: str) -> list[JudgeRun]:
            return panel.judge(judge_material(text, debate.annex())) if changes.may_pay else stored_runs

        pass_mark = PASS_MARK if changes.pass_mark is None else changes.pass_mark
        judged = has_judge(debate)
        gates = run_gates(Case.of(debate), opinions, ask_judge if judged else None, pass_mark=pass_mark)

    ruling, text, outcome, note = gates.ruling, gates.composition.text, gates.outcome, ""
    if judged and ruling.passes and not changes.may_pay and text != briefing.text:
        note = "The judge's scores are those that it gave the stored briefing; --judge-model asks again."
    reviews = {persona: stored[persona].review() for persona in PERSONA_SLOTS if persona in stored}
    steps = (
        Step("claim check", _opinion_lines(reviews), _opinion_lines(opinions)),
        Step("verdict", _ruling_lines(debate.verdict.ruling()), _ruling_lines(ruling)),
        Step("briefing", tuple(briefing.text.splitlines()), tuple(text.splitlines())),
        Step(
            "outcome",
            _outcome_lines(briefing.outcome, briefing.reason, stored_runs),
            _outcome_lines(outcome, gates.reason, gates.runs),
        ),
    )
    alterations = tuple(_alterations(debate, stored, stored_runs))
    cost = total_cost(panel.calls().filter(reserved_at__gte=began))
    result = Replay(briefing, changes, steps, alterations, call_words(ruling), outcome, text, note, cost)
    differences = {step.name: step.difference for step in steps if not step.identical}
    log(debate, "replay", **asdict(changes), differences=differences, alterations=alterations, cost_usd=cost)
    return result


def _routes(stored: Mapping[str, str], changes: Changes) -> dict[str, str]:
    current = current_routes() if changes.may_pay else RULES_ROUTES
    slots = (*PERSONA_SLOTS, "judge") if changes.model else ("judge",) if changes.judge_model else ()
    return {**stored, **{slot: current[slot] for slot in slots}}


def _checked_again(debate: Debate, stored: Mapping[str, Opinion]) -> dict[str, Review]:
    def check(persona: str, opinion: Opinion) -> Review:
        try:
            answer = Answer.model_validate(opinion.answer)
        except ValidationError:  # A persona that failed left no answer, only the cause.
            return Review(abstention=opinion.abstention or "No answer is stored.")
        return review(persona, answer, debate.evidence(persona), debate.subject)

    return {persona: check(persona, stored.get(persona, Opinion())) for persona in PERSONA_SLOTS}


def _alterations(debate: Debate, stored: Mapping[str, Opinion], runs: Sequence[JudgeRun]) -> Iterator[str]:
    """Yields each way in which the stored rows differ from the event log.

    Rows that were edited to agree with each other would otherwise replay cleanly.
    """
    events = Event.objects.filter(debate_id=debate.pk, kind__in=["debate.opened", "opinion", "briefing"])
    logged = {event.payload.get("persona", event.kind): event.payload for event in events.order_by("id")}
    pool = debate.pool
    if hashlib.sha256(pool.text.encode()).hexdigest() != logged.get("debate.opened", {}).get("pool_hash"):
        yield "The pool's text does not have the hash in the event log."
    if changed := [item.id for item in pool.evidence() if item.line not in pool.text]:
        yield f"The pool's text does not hold {', '.join(changed)} as stored."
    for persona, opinion in stored.items():
        if loggable(opinion.answer) != logged.get(persona, {}).get("answer"):
            yield f"The {persona} analyst's answer is not the one in the event log."
    if loggable([asdict(run) for run in runs]) != logged.get("briefing", {}).get("judge_runs"):
        yield "The judge's scores are not the ones in the event log."


def _opinion_lines(opinions: Mapping[str, Review]) -> tuple[str, ...]:
    lines = []
    for persona, opinion in opinions.items():
        vote = filter(None, [opinion.stance, opinion.conviction, "veto" * opinion.veto, opinion.abstention])
        lines.append(f"{persona}: {', '.join(vote)}")
        for claim in opinion.claims:
            fate = "stands" if claim.stands else f"struck, {claim.reason}"
            lines.append(f"{persona}: {claim.text} [{', '.join(claim.evidence)}] ({claim.leans}; {fate})")
        if opinion.would_change_mind:
            lines.append(f"{persona} would change its mind on: {opinion.would_change_mind}")
    return tuple(lines)


def _ruling_lines(ruling: Ruling) -> tuple[str, ...]:
    return (
        call_words(ruling) + ", with a veto" * ruling.veto,
        f"{'passes' if ruling.passes else 'is stopped by'} the rulebook: {', '.join(ruling.rules)}",
    )


def _outcome_lines(outcome: str, reason: str, runs: Sequence[JudgeRun]) -> tuple[str, ...]:
    scores = [f"judge: {run.error or f'{run.score:.2f} from {run.model}'}" for run in runs]
    return (f"{outcome.replace('_', ' ')}: {reason}", *scores)
