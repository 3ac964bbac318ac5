"""The one sequence from five opinions to an outcome, for live debates, replays and evaluations."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date

from audit.model_io import PERSONA_SLOTS
from briefings.compose import compose
from briefings.follow_through import follow_through
from briefings.vote import PASS_MARK, JudgeRun, claims_to_remove, outcome_of
from briefings.writing.case import Case
from briefings.writing.composition import Composition, Line
from debate.decisions.evidence import Item
from debate.decisions.outcomes import Outcome
from debate.decisions.review import Review, source_words, votes_of
from debate.decisions.rulebook import Ruling, Vote, apply_rulebook
from debate.models import Debate

AskJudge = Callable[[Composition, int], Sequence[JudgeRun]]
"""One reading by the judge. It takes the briefing, and the number of runs already made."""


def case_of(debate: Debate) -> Case:
    items = {event["key"]: debate.event_items.get(event["key"], "") for event in debate.events}
    dated = (event for event in debate.events if "session" in event)
    return Case(
        debate.company.ticker,
        debate.name,
        debate.subject,
        debate.evidence(),
        items,
        debate.pool.gaps,
        debate.failed_checks,
        debate.told(),
        debate.rules_only,
        follow_through(debate),
        {items[event["key"]]: date.fromisoformat(event["session"]) for event in dated},
    )


@dataclass(frozen=True)
class GateResult:
    ruling: Ruling
    composition: Composition
    runs: tuple[JudgeRun, ...]
    outcome: Outcome
    reason: str


def run_gates(
    case: Case,
    opinions: Mapping[str, Review],
    ask_judge: AskJudge | None = None,
    *,
    votes: Sequence[Vote] | None = None,
    pass_mark: float = PASS_MARK,
    removed: Collection[str] = (),
    on_ruling: Callable[[Ruling], object] = lambda ruling: None,
) -> GateResult:
    """Applies the rulebook, composes the briefing, and asks the judge if the rulebook let it through.

    `removed` are claims that the judge took out on an earlier occasion.
    """
    ruling = apply_rulebook(votes_of(opinions) if votes is None else votes, frozenset(case.events), case.told)
    on_ruling(ruling)
    composition = compose(case, ruling, opinions, judged=bool(ask_judge) and ruling.passes)
    runs: tuple[JudgeRun, ...] = ()
    if ask_judge and ruling.passes:
        composition, runs = judge_and_trim(composition.without(removed), ask_judge)
    else:
        composition = _with_doubts_quoted(composition, case.evidence)
    outcome, reason = outcome_of(
        ruling,
        runs,
        abstentions=[opinion.abstention for opinion in opinions.values() if opinion.abstention],
        failed_checks=case.failed_checks,
        pass_mark=pass_mark,
    )
    return GateResult(ruling, composition, runs, outcome, reason)


def _with_doubts_quoted(briefing: Composition, items: Mapping[str, Item]) -> Composition:
    """Puts the source's words in the place of each doubted claim, since no judge will rule on it."""

    def shown(line: Line) -> Line:
        if not line.doubt:
            return line
        words = source_words(items[item_id] for item_id in line.evidence)
        return Line(words, line.evidence, note="the source's words, in place of a doubted claim")

    sections = (replace(section, lines=tuple(map(shown, section.lines))) for section in briefing.sections)
    return replace(briefing, sections=tuple(sections))


def judge_and_trim(briefing: Composition, ask_judge: AskJudge) -> tuple[Composition, tuple[JudgeRun, ...]]:
    """Asks the judge, takes out the claims that it finds unsupported, and asks once more about the rest."""
    first = tuple(ask_judge(briefing, 0))
    rest = briefing.without(claims_to_remove(first))
    # A call with no analyst's claim left is not worth a second reading.
    if rest == briefing or (_is_argued(briefing) and not _is_argued(rest)):
        return rest, first
    return rest, (*first, *(replace(run, after_removal=True) for run in ask_judge(rest, len(first))))


def _is_argued(briefing: Composition) -> bool:
    return any(line.persona in PERSONA_SLOTS for line in briefing.claims)
