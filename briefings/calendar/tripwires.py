"""Says which of a company's tripwires are near their level, and which the next results could trip."""

from dataclasses import dataclass

from debate.inputs.theses import active_tripwires, last_values, tripwire_states
from research.models import Company

NEAR_POINTS, NEAR_SHARE = 2, 0.1


@dataclass(frozen=True)
class Standing:
    condition: str
    now: str
    """The latest figure in brackets, or nothing."""
    fired: bool
    near: bool
    from_accounts: bool


def standings(company: Company) -> list[Standing]:
    values, states = last_values(company), {state.id: state for state in tripwire_states(company)}
    found = []
    for tripwire in active_tripwires(company).filter(pk__in=states):
        state, level, value = (
            states[tripwire.pk],
            float(tripwire.condition.threshold),
            values.get(tripwire.measure),
        )
        margin = NEAR_POINTS if tripwire.measure.endswith("_pct") else abs(level) * NEAR_SHARE
        near = value is not None and abs(value - level) <= margin
        now = f" (now {state.value})" if state.value else ""
        found.append(
            Standing(
                state.condition,
                now,
                state.fired,
                near,
                tripwire.measure not in ("close", "weight_pct", "drawdown_pct"),
            )
        )
    return found
