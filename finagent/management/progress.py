"""Shows a round's progress on stderr: one line a stage, and a spinner where the terminal allows."""

from types import TracebackType

from rich.console import Console
from rich.status import Status

from audit.model_io import PERSONA_SLOTS
from briefings.terminal import plain
from debate.models import Debate, Opinion
from finagent.pipeline.rounds import Progress
from research.models import Company


class LiveProgress(Progress):
    def __init__(self, console: Console) -> None:
        self._console = console
        self._status = Status("", console=console)
        self._said: set[tuple[int, str]] = set()

    def __enter__(self) -> "LiveProgress":
        self._status.start()
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        self._status.stop()
        self._console.print()

    def looking(self, company: Company) -> None:
        self._console.print(plain(f"{company.ticker}: checking prices, options, filings and news", "dim"))
        self._status.update(plain(f"{company.ticker}: fetching"))

    def reading(self, title: str, done: int, total: int) -> None:
        self._status.update(plain(f"Reading {title}: section {done} of {total}"))

    def debating(self, debate: Debate) -> None:
        ticker = debate.company.ticker
        self._say_once(debate, "pool", f"{ticker}: debating {len(debate.pool.items)} items of evidence")
        waiting = list(PERSONA_SLOTS)
        for opinion in Opinion.objects.filter(debate=debate).only("persona", "stance", "conviction"):
            waiting.remove(opinion.persona)
            view = f"{opinion.stance}, {opinion.conviction}" if opinion.stance else "abstained"
            self._say_once(debate, opinion.persona, f"  {opinion.persona:<13}{view}")
        stage = f"waiting for {', '.join(waiting)}" if waiting else "rulebook and judge"
        self._status.update(plain(f"{ticker}: {stage}"))

    def _say_once(self, debate: Debate, subject: str, line: str) -> None:
        if (debate.pk, subject) not in self._said:
            self._said.add((debate.pk, subject))
            self._console.print(plain(line, "dim"))
