"""Draws an evaluation for the terminal."""

from collections.abc import Iterator
from typing import Any

from rich.console import Group, RenderableType
from rich.table import Table

from audit.budget import dollars
from briefings.models import Evaluation
from briefings.terminal import plain


def scenario_line(detail: dict[str, Any]) -> str:
    mark = "right" if detail["right"] else "WRONG"
    return "{mark}  {id}: expected {expected}; got {got}".format(mark=mark, **detail)


def show_evaluation(evaluation: Evaluation) -> RenderableType:
    return Group(*_parts(evaluation))


def _parts(evaluation: Evaluation) -> Iterator[RenderableType]:
    done = f"{len(evaluation.scenarios)} of {evaluation.planned} fictional, model-labelled scenarios"
    yield plain(f"\nEvaluation {evaluation.pk}: {evaluation}, on {done}", "bold")
    if evaluation.fallbacks:
        yield plain(f"Some answers came from a fallback: {', '.join(evaluation.fallbacks)}.", "yellow")
    if evaluation.contestants:
        yield _table(evaluation.contestants)
    judge = evaluation.judge
    if judge["false"] or judge["sound"]:
        yield plain(
            "The judge refused {false_refused} of {false} false briefings, "
            "and passed {sound_passed} of {sound} sound ones.".format(**judge)
        )
    for detail in evaluation.scenarios:
        if not detail["right"]:
            yield plain(f"{scenario_line(detail)}. ") + plain(detail["why"], "dim")
    yield plain(
        f"Cost: {dollars(evaluation.cost_usd)}, of which {dollars(evaluation.spent_usd)} in this run."
    )
    if evaluation.stopped:
        resume = "Run the same command again to resume: nothing is paid for twice."
        yield plain(f"Stopped early. {evaluation.stopped} {resume}", "yellow")
    for failure in evaluation.failures:
        yield plain(f"FAILED. {failure}", "bold red")


def _table(contestants: list[dict[str, Any]]) -> Table:
    table = Table("", "Right", "95%\ninterval", "False\nalarms", "Missed", "Struck\nclaims", box=None)
    for each in contestants:
        table.add_row(
            each["name"],
            "{right}/{scenarios} ({right_rate:.0%})".format(**each),
            "{:.0%} to {:.0%}".format(*each["interval"]),
            "{false_alarms}/{calm_days}".format(**each),
            "{missed}/{eventful_days}".format(**each),
            "{struck}/{claims}".format(**each),
        )
    return table
