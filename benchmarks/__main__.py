"""Measures speed and cost against their targets: python -m benchmarks [NAME [ARGUMENT...]]"""

import os
import runpy
import sys
from importlib import import_module
from pathlib import Path

import django

PARTS = ("warm_debate", "busy_day", "start_up", "growth")
"""Each has a `measure()` that yields rows of the table."""


def scripts() -> list[str]:
    """Returns the names of the benchmarks that print their own report."""
    folder = Path(__file__).parent
    files = [file for file in folder.glob("[!_]*.py") if '"__main__"' in file.read_text(encoding="utf-8")]
    return sorted([file.stem for file in files] + [file.parent.name for file in folder.glob("*/__main__.py")])


def print_table(parts: tuple[str, ...]) -> bool:
    """Runs the parts and prints their table. Returns whether no target was missed."""
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"  # A home of its own, and none of your keys.
    django.setup()
    from benchmarks.table import HEADING

    print(HEADING, flush=True)
    rows, loads = [], [os.getloadavg()[0]]
    for part in parts:
        for row in import_module(f"benchmarks.{part}").measure():
            print(row, flush=True)
            rows.append(row)
        loads.append(os.getloadavg()[0])
    print(f"\n{os.cpu_count()} cores; load average from {min(loads):.1f} to {max(loads):.1f}.")
    return all(row.met is not False for row in rows)


def main(arguments: list[str]) -> None:
    if all(name in PARTS for name in arguments):
        sys.exit(0 if print_table(tuple(arguments) or PARTS) else 1)
    if arguments[0] in scripts():
        sys.argv = arguments
        runpy.run_module(f"benchmarks.{arguments[0]}", run_name="__main__", alter_sys=True)
        return
    choices = f"Name parts of the table ({', '.join(PARTS)}), or one of: {', '.join(scripts())}."
    if arguments[0] in ("-h", "--help"):
        print(f"{__doc__}\n{choices}")
    else:
        sys.exit(f"There is no benchmark called {' '.join(arguments)!r}. {choices}")


if __name__ == "__main__":
    main(sys.argv[1:])
