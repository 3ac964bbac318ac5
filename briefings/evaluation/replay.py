"""Works a stored debate out again, as it was or with other models and thresholds.

A debate from an older version of the rules is read back from the event log instead, as it was decided.
Replay writes only to the event log and, if a model is asked, to the ledger. So it can neither push nor
change what counts as debated, told or scored.
"""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from copy import copy
from dataclasses import asdict, dataclass
from decimal import Decimal
from difflib import ndiff
from itertools import groupby

from django.utils import timezone
from pydantic import ValidationError

from audit.base.errors import UserError
from audit.budget import total_cost
from audit.model_io import PERSONA_SLOTS, RULES
from audit.routing import current_routes
from briefings.evaluation.logged import Decision, LoggedDebate
from briefings.evaluation.panel_run import RULES_ROUTES, PanelRun, chosen_models
from briefings.gates import case_of, run_gates
from briefings.judge import has_judge
from briefings.models import Briefing
from briefings.vote import PASS_MARK, JudgeRun, claims_to_remove
from briefings.writing.call import call_words
from briefings.writing.composition import Composition
from debate.decisions.answer_schema import Answer
from debate.decisions.review import Review, review
from debate.decisions.rulebook import RULES_VERSION, Ruling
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
    """Where the stored rows are not what the event log and the pool's hash say they were."""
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
        if not self.identical:
            return "The stored record is intact, but this code decides it differently."
        if self.briefing.debate.rules_version != RULES_VERSION:
            return "Identical: the claims, verdict, briefing and outcome are as they were decided."
        return "Identical: the stored answers lead to the same claims, verdict, briefing and outcome."


def replay(briefing: Briefing, changes: Changes) -> Replay:
    debate = briefing.debate
    logged, stored = LoggedDebate(debate), Decision.stored(briefing)
    other_rules = logged.rules_version != RULES_VERSION
    notes = []
    if other_rules and not changes:
        again, cost = logged.decision(), Decimal(0)
        notes.append(
            f"Version {logged.rules_version} of the rules decided it, and today's is {RULES_VERSION}. "
            "So it was checked against the event log, and not worked out again."
        )
    else:
        again, cost = _decide_again(briefing, stored, changes)
        if other_rules:
            notes.append("The rules have changed since it was decided, which may explain some differences.")
        if again.runs and not changes.may_pay and again.text != stored.text:
            notes.append(
                "The judge's scores are those that it gave the stored briefing; --judge-model asks again."
            )

    steps = (
        Step("claim check", _opinion_lines(stored.opinions), _opinion_lines(again.opinions)),
        Step("verdict", _ruling_lines(stored.ruling), _ruling_lines(again.ruling)),
        Step("briefing", tuple(stored.text.splitlines()), tuple(again.text.splitlines())),
        Step("outcome", _outcome_lines(stored), _outcome_lines(again)),
    )
    alterations = tuple(logged.alterations(briefing))
    differences = {step.name: step.difference for step in steps if not step.identical}
    log(debate, "replay", **asdict(changes), differences=differences, alterations=alterations, cost_usd=cost)
    call, note = call_words(again.ruling), " ".join(notes)
    return Replay(briefing, changes, steps, alterations, call, again.outcome, again.text, note, cost)


def _decide_again(briefing: Briefing, stored: Decision, changes: Changes) -> tuple[Decision, Decimal]:
    """Runs today's claim check and gates on the debate. Returns what they decide, and what it cost."""
    began = timezone.now()
    debate = copy(briefing.debate)  # Its routes are changed below, and never saved.
    with chosen_models(changes.model, changes.judge_model) if changes.may_pay else nullcontext():
        debate.routes = routes_with(debate.routes, changes)
        if debate.rules_only and changes.judge_model not in ("", RULES):
            raise UserError("What the rules write is never judged: add --model, or leave out --judge-model.")
        panel = PanelRun("replay", debate.pool, debate.subject, debate.routes)
        opinions = panel.opinions() if changes.model else _checked_again(debate)
        opinions |= dict.fromkeys(changes.without, Review(abstention="It was left out of this replay."))

        def ask_judge(composition: Composition, first_run: int) -> Sequence[JudgeRun]:
            if changes.may_pay:
                return panel.read_briefing(composition, first_run, debate.annex())
            return [run for run in stored.runs if run.after_removal == bool(first_run)]

        pass_mark = PASS_MARK if changes.pass_mark is None else changes.pass_mark
        gates = run_gates(
            case_of(debate),
            opinions,
            ask_judge if has_judge(debate) else None,
            pass_mark=pass_mark,
            removed=() if changes.may_pay else _removed_earlier(briefing),
        )
    return Decision.of(opinions, gates), total_cost(panel.calls().filter(reserved_at__gte=began))


def _removed_earlier(briefing: Briefing) -> set[str]:
    """Returns the claims that the judge took out in hearings which then failed, and were retried."""
    hearings = groupby(briefing.judgements.all(), key=lambda judgement: judgement.hearing)
    earlier = [[judgement.judge_run() for judgement in runs] for _, runs in hearings][:-1]
    return {text for runs in earlier for text in claims_to_remove(runs)}


def routes_with(stored: Mapping[str, str], changes: Changes) -> dict[str, str]:
    """Returns a debate's routes with the changed slots replaced. Call it inside `chosen_models`."""
    current = current_routes() if changes.may_pay else RULES_ROUTES
    slots = (*PERSONA_SLOTS, "judge") if changes.model else ("judge",) if changes.judge_model else ()
    return {**stored, **{slot: current[slot] for slot in slots}}


def _checked_again(debate: Debate) -> dict[str, Review]:
    stored = {opinion.persona: opinion for opinion in debate.opinions.all()}

    def check(persona: str, opinion: Opinion) -> Review:
        try:
            answer = Answer.model_validate(opinion.answer)
        except ValidationError:  # A persona that failed left no answer, only the cause.
            return Review(abstention=opinion.abstention or "No answer is stored.")
        return review(persona, answer, debate.evidence(persona), debate.subject)

    return {persona: check(persona, stored.get(persona, Opinion())) for persona in PERSONA_SLOTS}


def _opinion_lines(opinions: Mapping[str, Review]) -> tuple[str, ...]:
    lines = []
    for persona, opinion in opinions.items():
        vote = filter(None, [opinion.stance, opinion.conviction, "veto" * opinion.veto, opinion.abstention])
        lines.append(f"{persona}: {', '.join(vote)}")
        for claim in opinion.claims:
            fate = "stands" if claim.stands else f"struck, {claim.reason}"
            if claim.doubt:
                fate = f"doubted, {claim.doubt}"
            lines.append(f"{persona}: {claim.text} [{', '.join(claim.evidence)}] ({claim.leans}; {fate})")
            if claim.why:
                lines.append(f"{persona}'s opinion of it: {claim.why}")
        if opinion.would_change_mind:
            lines.append(f"{persona} would change its mind on: {opinion.would_change_mind}")
    return tuple(lines)


def _ruling_lines(ruling: Ruling) -> tuple[str, ...]:
    return (
        call_words(ruling) + ", with a veto" * ruling.veto,
        f"{'passes' if ruling.passes else 'is stopped by'} the rulebook: {', '.join(ruling.rules)}",
    )


def _outcome_lines(decision: Decision) -> tuple[str, ...]:
    scores = [f"judge: {run.error or f'{run.score:.2f} from {run.model}'}" for run in decision.runs]
    return (f"{decision.outcome.replace('_', ' ')}: {decision.reason}", *scores)
