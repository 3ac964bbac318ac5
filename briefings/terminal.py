"""Draws results for the terminal: the answer first, then the votes and the evidence."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from rich.console import Group, RenderableType
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from audit.base.text import printable
from briefings.models import Briefing
from briefings.writing.composition import Composition, Line
from debate.decisions.outcomes import Outcome

# In the order shown: what the owner should read first comes first.
OUTCOMES = {
    Outcome.BRIEFED: ("needs you", "red"),
    Outcome.UNJUDGED: ("needs you (unjudged)", "yellow"),
    Outcome.HELD_BACK: ("held back", "yellow"),
    Outcome.NOT_CHECKED: ("not checked", "magenta"),
    Outcome.MUTED: ("muted", "yellow"),
    Outcome.QUIET: ("quiet", "green"),
}
STANCE_COLOURS = {"bullish": "green", "bearish": "red"}


def plain(text: object, style: str = "") -> Text:
    """Returns rich Text with no markup or escape codes, since documents and models wrote some of it."""
    return Text(printable(str(text)), style)


def show_reports(reports: Sequence[dict[str, Any]]) -> RenderableType:
    results = sorted(reports, key=lambda result: list(OUTCOMES).index(result["outcome"]))
    overview = Table.grid(padding=(0, 2))
    for result in results:
        is_muted = result["outcome"] == Outcome.QUIET and result.get("muted")
        label, colour = OUTCOMES[Outcome.MUTED if is_muted else result["outcome"]]
        overview.add_row(plain(result["ticker"], "bold"), plain(label, colour), _gist(result))
        if not result["call"] and result["outcome"] == Outcome.QUIET:
            for gap in result["gaps"]:
                overview.add_row("", "", plain(f"Gap: {gap}", "dim"))
    panels = [Group("", _panel(result)) for result in results if result["call"]]
    return Group(overview, *panels)


def _gist(result: dict[str, Any]) -> Text:
    if not result["call"]:
        return plain(result["reason"])
    call = Briefing.objects.get(debate_id=result["debate"]).call
    return plain(f"{call.capitalize()}. ", "bold") + plain(result["reason"], "not bold")


def _composition(result: dict[str, Any]) -> Composition:
    return Briefing.objects.get(debate_id=result["debate"]).composition()


def _panel(result: dict[str, Any]) -> Panel:
    composition = _composition(result)
    free = result["stored"] and not result["cost_usd"]
    cost = "stored result, no new cost" if free else f"cost ${result['cost_usd']:.4f}"
    return Panel(
        Group(*_body(composition, result)),
        title=plain(composition.headline, "bold"),
        title_align="left",
        subtitle=plain(f"debate {result['debate']}, {cost}"),
        subtitle_align="right",
        border_style=OUTCOMES[result["outcome"]][1],
        padding=(1, 2),
        width=110,
    )


def _body(composition: Composition, result: dict[str, Any]) -> Iterator[RenderableType]:
    if composition.lead:
        yield _line(composition.lead, "bold")
    for section in composition.facts:
        yield from _block(section.title, (("•", _line(line)) for line in section.lines))
    call = list(_block("The call", [(plain(composition.summary),)]))
    if not composition.call_last:
        yield from call
    for section in composition.arguments:
        yield from _block(section.title, (("•", _line(line)) for line in section.lines))
    if composition.call_last:
        yield from call
    yield from _block("Taken out by the judge", (("•", _line(line, "dim")) for line in composition.removed))
    yield from _block("Votes", map(_vote, result["opinions"]))
    yield from _block("Judge", map(_judge_run, result["judge"]))
    cited = [item for item in result["evidence"] if item["id"] in composition.cited]
    yield from _block("Evidence", (_evidence(item, composition) for item in cited))
    yield from _block("Could not check", (("•", plain(gap)) for gap in result["gaps"]))
    yield plain(f"\n{composition.footing}")


def _line(line: Line, style: str = "") -> Text:
    cited = plain(f" [{', '.join(line.evidence)}]" if line.evidence else "", "cyan")
    return plain(line.fact, style) + cited + plain(f"\nOpinion: {line.why}" if line.why else "", "italic")


def _block(title: str, rows: Iterable[Sequence[RenderableType]]) -> Iterator[RenderableType]:
    table = Table.grid(padding=(0, 1))
    for row in rows:
        table.add_row(*row)
    if table.row_count:
        yield plain(f"\n{title}", "bold")
        yield table


def _vote(opinion: dict[str, Any]) -> tuple[Text, ...]:
    name = plain(opinion["persona"])
    if opinion["abstention"]:
        return name, plain("abstained", "magenta"), plain(opinion["abstention"], "dim")
    stance = f"{opinion['stance']}, {opinion['conviction']}{', veto' if opinion['veto'] else ''}"
    struck = f", {len(opinion['struck'])} struck" if opinion["struck"] else ""
    standing = f"{len(opinion['claims'])} standing{struck} ({opinion['model']})"
    return name, plain(stance, STANCE_COLOURS.get(opinion["stance"], "")), plain(standing, "dim")


def _judge_run(run: dict[str, Any]) -> tuple[str, Text]:
    if run["error"]:
        return "•", plain(run["error"], "magenta")
    scores = "supported {supported:.2f}, balanced {balanced:.2f}, worth attention {worth_attention:.2f}"
    scores += ", without the claims taken out" * run["after_removal"]
    return "•", plain(scores.format(**run)) + plain(
        "".join(f"\n{problem}" for problem in run["problems"]), "dim"
    )


def _evidence(item: dict[str, Any], composition: Composition) -> tuple[Text, Text]:
    source = plain(f"{item['source']}, {item['date'] or 'undated'}", "dim")
    quoted_above = any(
        item["text"] in line.text for section in composition.sections for line in section.lines
    )
    return plain(item["id"], "cyan"), source if quoted_above else plain(f"{item['text']}\n") + source
