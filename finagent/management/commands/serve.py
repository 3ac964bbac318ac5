from argparse import ArgumentParser
from collections.abc import Callable
from functools import partial
from typing import Any

from django.conf import settings

from audit.base import locks
from audit.base.errors import UserError
from audit.routing import check_routes
from finagent import broker
from finagent.management import base
from finagent.service import processes, web_server
from finagent.service.supervisor import WATCHED, supervise

PARTS: dict[str, Callable[[], None]] = {
    "redis": processes.run_redis,
    "beat": processes.run_beat,
    "control": processes.run_control,
    "models": processes.run_models,
}


class Command(base.Command):
    help = "Run the service: the pages, the schedule and the two workers."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, help="that of FINAGENT_LISTEN, or 8000")
        parser.add_argument("--bind", metavar="ADDRESS", help="that of FINAGENT_LISTEN, or loopback")
        parser.add_argument("--only", choices=["web", *PARTS], help="run one part, as a systemd unit does")

    def run(self, **options: Any) -> None:
        usual_bind, usual_port = web_server.default_listener()
        bind = usual_bind if options["bind"] is None else options["bind"]
        port = usual_port if options["port"] is None else options["port"]
        only = options["only"]
        if not 0 < port < 65536:
            raise UserError(f"{port} is not a port: choose one from 1 to 65535.")
        if only in (None, "control", "models"):
            check_routes()
        runners: dict[str, Callable[[], None]] = PARTS | {"web": partial(web_server.run_web, bind, port)}
        if only:
            runners[only]()
            return

        locks.hold_until_exit("serve", "The service")
        if running := [part for part in WATCHED if locks.is_held(part)]:
            raise UserError(f"Part of the service is already running ({', '.join(running)}): stop it first.")
        web_server.check_port(bind, port)
        if not settings.REDIS_URL:
            broker.redis_command()
        elif not broker.answers(broker.service_app()):
            raise UserError("Redis does not answer at REDIS_URL: start it, or unset that for a private one.")
        url = web_server.adopt_address(bind, port)
        supervise(
            runners, partial(print, flush=True), f"Finance Agent is running at {url} (Ctrl-C stops it)."
        )
