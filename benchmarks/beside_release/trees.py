"""A version's source, and ways to run it in a home of its own."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tests.support.commands import environment
from tests.support.samples import ROOT

RELEASE = "1a5d105"

Step = Callable[..., Any]


@dataclass(frozen=True)
class Tree:
    root: Path
    revision: str

    def variables(self, home: Path, **more: str) -> dict[str, str]:
        if self.revision == RELEASE:  # Its form of a schema gives empty answers beside a tool.
            more["FINAGENT_DRILL_IN"] = "0"
        more["PYTHONDONTWRITEBYTECODE"] = ""  # Warm means compiled.
        return environment(PYTHONPATH=str(self.root), FINAGENT_HOME=str(home), **more)

    def command(self, *arguments: object) -> list[str]:
        return [sys.executable, str(self.root / "manage.py"), *map(str, arguments)]

    @contextmanager
    def probe(self, home: Path, **variables: str) -> Iterator[Step]:
        """Yields a function that runs a step of `probe.py`, in one process of this version."""
        command = [sys.executable, "-P", str(Path(__file__).with_name("probe.py"))]
        pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen(command, env=self.variables(home, **variables), **pipes) as process:

            def step(name: str, *arguments: object) -> Any:
                print(json.dumps([name, *arguments]), file=process.stdin, flush=True)
                return json.loads(process.stdout.readline())

            yield step


@contextmanager
def folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as name:
        yield Path(name)


def export(revision: str, to: Path) -> None:
    archive = subprocess.check_output(["git", "archive", revision], cwd=ROOT)
    subprocess.run(["tar", "-x", "-C", to], input=archive, check=True)


@contextmanager
def both_trees() -> Iterator[tuple[Tree, Tree]]:
    with folder() as released:
        export(RELEASE, released)
        yield Tree(released, RELEASE), Tree(ROOT, "HEAD")
