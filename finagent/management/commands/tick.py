from argparse import ArgumentParser
from dataclasses import asdict
from datetime import datetime
from typing import Any

from django.utils import timezone

from audit.base.errors import UserError
from audit.routing import check_routes
from finagent.management import base
from finagent.pipeline.trigger import Decision


class Command(base.Command):
    help = "Run one tick of the schedule, or explain what it would do."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--at",
            type=base.moment,
            metavar="TIME",
            help="another instant (New York time unless it names a zone); its debates are never pushed",
        )
        parser.add_argument("--dry-run", action="store_true", help="only explain; change nothing")

    def run(self, **options: Any) -> base.Result:
        from finagent.pipeline.ticks import explain

        check_routes()
        at = options["at"] or timezone.now()
        if not 1990 <= at.year < 2200:
            raise UserError(f"The exchange's calendar does not reach {at.year}: check the year in --at.")
        decision, outcomes = (explain(at), {}) if options["dry_run"] else _run_tick(at)
        lines = [decision.reason]
        if decision.tickers:
            lines.append(f"Due: {', '.join(decision.tickers)}.")
        if outcomes:
            lines += [f"{ticker}: {outcome.replace('_', ' ')}" for ticker, outcome in outcomes.items()]
        else:
            lines += [
                f"{ticker} gets a look but no debate. {why}" for ticker, why in decision.deferred.items()
            ]
        return base.Result({"at": at, **asdict(decision), "outcomes": outcomes}, "\n".join(lines))


def _run_tick(at: datetime) -> tuple[Decision, dict[str, str]]:
    from briefings.check_report import report
    from finagent.jobs.tick import run_tick_now

    tick = run_tick_now(at)
    decision = Decision(tick.open, tick.reason, tuple(tick.tickers), tick.deferred, tick.boost, tick.causes)
    checks = tick.checks.all() if tick.finished_at else []
    return decision, {check.company.ticker: report(check)["outcome"] for check in checks}
