"""One line of the table: what was measured, its target, and whether it held."""

from dataclasses import dataclass

_COLUMNS = "{:44}{:24}{:24}{}"
HEADING = _COLUMNS.format("What", "Measured", "Target", "Result")


@dataclass(frozen=True)
class Row:
    what: str
    measured: str
    target: str
    met: bool | None
    """None if it could not be measured."""
    notes: tuple[str, ...] = ()

    def __str__(self) -> str:
        result = {True: "met", False: "MISSED", None: "skipped"}[self.met]
        return "\n    ".join([_COLUMNS.format(self.what, self.measured, self.target, result), *self.notes])
