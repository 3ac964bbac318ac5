"""Gate 2's arithmetic, and the outcome that the two gates add up to."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from debate.decisions.outcomes import Outcome
from debate.decisions.rulebook import EXPLANATIONS, Ruling
from research.text.wording import counted

PASS_MARK = 0.70
BORDERLINE = (0.60, 0.80)
RERUNS = 3


# Stored as JSON, so its fields keep their names.
@dataclass(frozen=True)
class JudgeRun:
    model: str = ""
    supported: float | None = None
    balanced: float | None = None
    worth_attention: float | None = None
    problems: tuple[str, ...] = ()
    error: str = ""
    unsupported: tuple[str, ...] = ()
    """The text of each claim that it ruled unsupported."""
    after_removal: bool = False
    """Whether it read the briefing once such claims were taken out."""
    sampled: bool = False
    """Whether it ran without temperature zero, which its model does not accept."""

    @property
    def scores(self) -> dict[str, float]:
        named = {
            "supported": self.supported,
            "balanced": self.balanced,
            "worth attention": self.worth_attention,
        }
        return {name: score for name, score in named.items() if score is not None}

    @property
    def score(self) -> float:
        """The lowest of the three scores, or 0 for an error."""
        return min(self.scores.values(), default=0.0)


def is_borderline(run: JudgeRun) -> bool:
    return BORDERLINE[0] <= run.score <= BORDERLINE[1]


def judge_passes(runs: Sequence[JudgeRun], pass_mark: float = PASS_MARK) -> bool:
    """Whether most of the deciding runs reach the pass mark and find no claim unsupported."""
    deciding = _deciding(_last_reading(runs))
    return sum(run.score >= pass_mark and not run.unsupported for run in deciding) * 2 > len(deciding)


def claims_to_remove(runs: Sequence[JudgeRun]) -> set[str]:
    """Returns the claims ruled unsupported at the first reading: by its one run, or by most of its reruns."""
    deciding = _deciding([run for run in runs if not run.after_removal])
    rulings = Counter(text for run in deciding for text in set(run.unsupported))
    return {text for text, count in rulings.items() if count * 2 > len(deciding)}


def _last_reading(runs: Sequence[JudgeRun]) -> Sequence[JudgeRun]:
    return [run for run in runs if run.after_removal] or runs


def _deciding(reading: Sequence[JudgeRun]) -> Sequence[JudgeRun]:
    """A reading is decided by its first run, or by its reruns if there are any."""
    return reading[1:] or reading


def outcome_of(
    ruling: Ruling,
    runs: Sequence[JudgeRun],
    *,
    abstentions: Sequence[str] = (),
    failed_checks: Sequence[str] = (),
    pass_mark: float = PASS_MARK,
) -> tuple[Outcome, str]:
    """Returns the outcome and its reason. Empty `runs` means that rules were used instead of models."""
    gate = EXPLANATIONS[ruling.rules[-1]]
    if not ruling.passes:
        if ruling.strength == "inconclusive":
            return Outcome.NOT_CHECKED, " ".join(
                ["Fewer than three valid opinions.", *dict.fromkeys(abstentions)]
            )
        if failed_checks:
            return Outcome.NOT_CHECKED, " ".join(failed_checks)
        return Outcome.QUIET, f"{gate.capitalize()}."
    if not runs:
        return Outcome.UNJUDGED, "Rules only, no model: neither judged nor pushed."
    reading = _last_reading(runs)
    if reading[0].error:
        return Outcome.UNJUDGED, f"The judge could not be heard. {reading[0].error}"
    if judge_passes(runs, pass_mark):
        removed = len(claims_to_remove(runs))
        after = f", after taking out {counted(removed, 'unsupported claim')}" if removed else ""
        return Outcome.BRIEFED, f"Told for {gate}; the judge passed it{after}."
    worst = min(_deciding(reading), key=lambda run: run.score)
    if worst.error:
        return Outcome.HELD_BACK, f"The judge was unsure, and a rerun failed. {worst.error}"
    if worst.score >= pass_mark:
        return Outcome.HELD_BACK, "The judge found claims in it unsupported."
    weakest = min(worst.scores, key=lambda name: worst.scores[name])
    # The judge's own words are unchecked, so they stay on the Judgement and out of what may be pushed.
    return (
        Outcome.HELD_BACK,
        f"The judge scored it {worst.score:.2f} for being {weakest}; it needs {pass_mark:.2f}.",
    )
