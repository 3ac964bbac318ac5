import json
import secrets
from argparse import SUPPRESS, ArgumentParser
from typing import Any

from django.conf import settings
from django.contrib.auth import get_user_model
from django.utils import timezone

from finagent.demo.home import MARKER, prepare_demo_database, restart_in
from finagent.management import base
from finagent.service import web_server

INTRODUCTION = (
    "A fictional portfolio: the companies, documents and prices are invented. The analysis is real.\n"
    "The takeover's terms need a model to propose them, so its answer is supplied; code verifies it.\n"
)
INVITATION = """
  Open      {url}
  Name      {name}
  Password  {password}

The login lasts for this run only. Ctrl-C stops it."""


class Command(base.Command):
    help = "Brief a fictional portfolio in a home of its own. Needs no key and no network."
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--serve", action="store_true", help="then show the pages, with a one-time login")
        parser.add_argument("--port", type=int, default=web_server.DEFAULT_PORT, help="for --serve")
        parser.add_argument("--in-demo-home", action="store_true", help=SUPPRESS)

    def run(self, **options: Any) -> base.Result | None:
        if options["serve"]:
            web_server.check_port(web_server.LOOPBACK, options["port"])
        if not (options["in_demo_home"] and (settings.FINAGENT_HOME / MARKER).exists()):
            restart_in(settings.FINAGENT_HOME / "demo")

        from rich.console import Group

        from briefings.check_report import report
        from briefings.terminal import show_reports
        from finagent.demo.follow_up import ask_a_question, show_coming, show_follow_up
        from finagent.demo.loading import load_fund, load_portfolio, show_comparisons, show_sectors
        from finagent.management.progress import LiveProgress
        from finagent.pipeline.rounds import run_round

        prepare_demo_database()
        companies = [*load_portfolio(timezone.now()), load_fund(timezone.now())]
        with LiveProgress(self.progress) as progress:
            checks = run_round(companies, progress=progress)
        if options["serve"]:
            ask_a_question(companies[0])
            self._serve(options["port"], as_json=options["json"])
            return None
        reports = [report(check) for check in checks]
        now = timezone.now()
        view = Group(
            INTRODUCTION,
            show_reports(reports),
            show_comparisons(companies[0], now),
            show_follow_up(companies[0], now),
            show_coming(now),
            show_sectors(now),
        )
        return base.Result(reports, view)

    def _serve(self, port: int, *, as_json: bool) -> None:
        from finagent.demo.loading import take_past_snapshots

        take_past_snapshots(timezone.now())
        login = {
            "url": f"http://{web_server.LOOPBACK}:{port}",
            "name": "demo",
            "password": secrets.token_hex(8),
        }
        get_user_model().objects.create_superuser(login["name"], password=login["password"])
        self.stdout.write(json.dumps(login) if as_json else INTRODUCTION + INVITATION.format(**login))
        self.stdout.flush()
        web_server.run_web(web_server.LOOPBACK, port)
