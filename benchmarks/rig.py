"""The benchmarks' fixtures: a separate home, the loopback model server, Redis and the model worker."""

import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from django.conf import settings
from django.db import connection
from django.test import override_settings

from audit.base import locks
from audit.base.threads import in_parallel
from audit.model_io import PERSONA_SLOTS
from benchmarks.made_up import read
from briefings.conclusion import conclude
from debate.inputs.gather import look_at
from debate.panel.personas import run_persona
from finagent.celery import MODEL_QUEUE
from finagent.database import prepare_database
from finagent.pipeline.rounds import open_debate_or_record
from research.models import Company
from tests.support.commands import command_line, environment
from tests.support.model_protocols import Asked
from tests.support.model_server import Answer, ModelServer
from tests.support.panel import Panel
from tests.support.redis_server import RedisServer, wait_until

CALL_SECONDS = 1.0
FIRST_TOKEN_SECONDS = 0.2
REPLY_TOKENS = 500


def use_database(file: Path) -> None:
    connection.close()
    connection.settings_dict["NAME"] = file


@contextmanager
def new_home() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder, override_settings(FINAGENT_HOME=Path(folder)):
        use_database(Path(folder, "finagent.sqlite3"))
        prepare_database()
        yield Path(folder)
        connection.close()


def for_a_process(**variables: str) -> dict[str, str]:
    return environment(FINAGENT_HOME=str(settings.FINAGENT_HOME), **variables)


@contextmanager
def model_server(*, timed: bool = True) -> Iterator[ModelServer]:
    """Runs a loopback server for Anthropic's default models.

    The personas agree and the judge passes, so every debate is judged.
    """
    panel = Panel({"reader": read})

    def script(asked: Asked) -> Answer:
        return Answer(panel(asked), output_tokens=REPLY_TOKENS)

    pace = {"latency": CALL_SECONDS, "first_token": FIRST_TOKEN_SECONDS} if timed else {}
    with ModelServer(script, **pace) as server, override_settings(**server.environment):
        yield server


def debate_here(company: Company) -> None:
    """Runs a debate in this process with no broker, for the benchmarks that need only its rows."""
    debate = open_debate_or_record(look_at(company, None), named=True, historical=False).debate
    in_parallel([partial(run_persona, debate.pk, persona) for persona in PERSONA_SLOTS])
    conclude(debate.pk)


def why_no_worker() -> str:
    return "" if shutil.which("redis-server") else "redis-server is not installed."


@contextmanager
def model_worker(models: ModelServer) -> Iterator[None]:
    """Runs the service's own model worker in another process, behind a real Redis."""
    with ExitStack() as stack:
        redis = RedisServer().start()
        stack.callback(redis.stop)
        stack.enter_context(override_settings(REDIS_URL=redis.url))
        variables = for_a_process(REDIS_URL=redis.url, **models.environment)
        log = stack.enter_context((settings.FINAGENT_HOME / "worker.log").open("w"))
        worker = subprocess.Popen(command_line("serve", "--only", "models"), env=variables, stderr=log)
        stack.callback(worker.wait)
        stack.callback(worker.kill)
        wait_until(lambda: locks.is_held(MODEL_QUEUE) or worker.poll() is not None)
        if worker.poll() is not None:
            raise RuntimeError(f"The worker did not start: {Path(log.name).read_text()}")
        yield
