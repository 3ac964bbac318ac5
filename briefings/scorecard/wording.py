"""The scorecard's figures in words, the same on the page and in the terminal."""

from briefings.scorecard.card import Moves, Scorecard
from briefings.scorecard.moves import LARGE_PCT
from briefings.scorecard.spans import Span
from briefings.scorecard.tally import ENOUGH, Tally

NO_CALLS = "No debate has finished yet. A call gets its first score five trading days after it is made."
METHOD = (
    "A hit is a stock that beat SPY after a bullish call, or trailed it after a bearish one, from the first "
    "price that you could have traded at. The range is a 95% interval, and the points are the average gain "
    "on SPY in the direction called. Calls on one stock whose periods overlap count once."
)


def hits(tally: Tally) -> str:
    return f"{tally.hits} of {tally.counted}" if tally.counted else "–"


def details(tally: Tally) -> list[str]:
    lines = []
    if tally.interval:
        low, high = tally.interval
        lines += [f"{tally.hit_rate:.0%} ({low * 100:.0f}–{high:.0%})", f"{tally.mean_gain_pct:+z.1f} points"]
    if 0 < tally.counted < ENOUGH:
        lines.append(tally.reading)
    left_out = {"overlapping": tally.overlapping, "waiting": tally.waiting, "unscored": tally.unscored}
    return lines + [f"{count} {name}" for name, count in left_out.items() if count]


def excess(span: Span) -> str:
    return f"{span.excess_pct:+z.1f}" if span.status == "scored" else span.status


def feedback_summary(card: Scorecard) -> str:
    if not card.useful + card.noise:
        return "You have rated no briefing yet: each one's page has buttons for useful and noise."
    return f"You marked {card.useful} useful and {card.noise} as noise."


def moves_summary(moves: Moves) -> str:
    total = moves.told_then + moves.told_before + len(moves.silent)
    what = f"of {LARGE_PCT}% or more against SPY in a day since {moves.since}"
    if not total:
        return f"Stored prices show no move {what}."
    return (
        f"{total} move{'s' * (total > 1)} {what}: you were told of {moves.told_then} by the next close, "
        f"{moves.told_before} came within a week of a briefing, and {len(moves.silent)} passed in silence."
    )
