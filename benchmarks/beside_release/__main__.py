"""python -m benchmarks beside_release [PART...]: prints each figure for the release and for this checkout."""

import os
import sys
from collections.abc import Callable, Iterator

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"  # A home of its own, and none of your keys.
django.setup()

from benchmarks.beside_release import debates, memory, starting, traffic  # noqa: E402
from benchmarks.beside_release.trees import RELEASE, Tree, both_trees  # noqa: E402

PARTS: dict[str, Callable[[Tree], Iterator[tuple[str, str]]]] = {
    "install": starting.fresh_clone,
    "start": starting.warm_commands,
    "debate": debates.warm_debate,
    "cap": debates.share_of_the_cap,
    "requests": traffic.requests_a_weekday,
    "looks": traffic.looking,
    "growth": traffic.growth_in_a_year,
    "memory": memory.service_memory,
}
COLUMNS = "{:58}{:>22}{:>22}"


def main(names: list[str]) -> None:
    if unknown := set(names) - PARTS.keys():
        sys.exit(f"There is no part called {min(unknown)!r}. Choose from: {', '.join(PARTS)}.")
    print(COLUMNS.format("", RELEASE, "This checkout"), flush=True)
    with both_trees() as trees:
        for name in names or PARTS:
            released, current = (dict(PARTS[name](tree)) for tree in trees)
            for what in current:
                print(COLUMNS.format(what, released[what], current[what]), flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
