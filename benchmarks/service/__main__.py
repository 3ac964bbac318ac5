"""python -m benchmarks service [PART...]: prints each figure."""

import os
import sys
from collections.abc import Callable, Iterator

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"  # A home of its own, and none of your keys.
django.setup()

from benchmarks.service import cap, memory, starting, traffic, weight  # noqa: E402

PARTS: dict[str, Callable[[], Iterator[tuple[str, str]]]] = {
    "install": starting.fresh_clone,
    "start": starting.warm_commands,
    "brief": weight.brief_on_stored_files,
    "quiet": weight.quiet_look,
    "cap": cap.share_of_the_cap,
    "requests": traffic.requests_a_weekday,
    "looks": traffic.looking,
    "growth": traffic.growth_in_a_year,
    "memory": memory.service_memory,
}


def main(names: list[str]) -> None:
    if unknown := set(names) - PARTS.keys():
        sys.exit(f"There is no part called {min(unknown)!r}. Choose from: {', '.join(PARTS)}.")
    for name in names or PARTS:
        for what, measured in PARTS[name]():
            print(f"{what:62}{measured:>22}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
