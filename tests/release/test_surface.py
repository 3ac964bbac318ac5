"""A program written against a release keeps working."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.release import surface
from tests.support.commands import environment

RELEASES = sorted(Path(__file__).parent.glob("*.surface"))


def broken_since(release):
    """In a process of its own, since importing every module also builds the service's Celery app."""
    command = [sys.executable, surface.__file__, release]
    return subprocess.check_output(command, env=environment(), text=True).split("\n")[:-1]


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.stem)
def test_every_released_name_argument_flag_route_task_and_setting_remains(release):
    assert broken_since(release) == []


def test_a_break_is_noticed(tmp_path):
    gone = ["audit.days:no_such_function", "audit.days:day_start when", "command brief --no-such-flag"]
    (tmp_path / "old").write_text("\n".join([*gone, "audit.days:day_start day", "route /login/"]))
    assert broken_since(tmp_path / "old") == gone


@pytest.mark.parametrize(
    ("now", "fits"),
    [
        ("a b= * c=", True),
        ("a b= d= * c= e=", True),
        ("a b * c=", False),
        ("a x= * c=", False),
        ("a b=", False),
    ],
)
def test_which_signatures_still_fit(now, fits):
    assert surface.accepts(now.split(), ["a", "b=", "*", "c="]) == fits
