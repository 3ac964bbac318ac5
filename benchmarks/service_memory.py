"""Measures the whole service's memory (PSS, Linux) once it has fetched, read, debated, judged and pushed.

    python benchmarks/service_memory.py

Every outside service is a loopback stand-in from the tests, reached through its real SDK. The models
are the default Claude ones.
"""

import os
import subprocess
import sys
from contextlib import ExitStack
from datetime import timedelta
from pathlib import Path

import django
import psutil

TARGET_MB = 800
TICKERS = [f"T{letter}" for letter in "ABCDEFGHIJKLMNO"]


def main() -> None:
    sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"  # A home of its own, and none of your keys.
    django.setup()

    import requests
    from django.utils import timezone

    from briefings.models import Briefing, Delivery
    from finagent.database import prepare_database
    from finagent.models import Tick
    from research.models import Company, Holding
    from research.trading_days import last_closed_day
    from tests.support.commands import command_line, environment, run_process
    from tests.support.holdings import RESULTS, calm_closes
    from tests.support.langfuse_server import LangfuseServer
    from tests.support.model_server import ModelServer
    from tests.support.panel import Panel
    from tests.support.phones import Ntfy
    from tests.support.redis_server import free_port, wait_until
    from tests.support.sec import SecServer
    from tests.support.yahoo import YahooServer

    prepare_database()
    now, port = timezone.now(), free_port()
    with ExitStack() as stack:
        servers = YahooServer(), SecServer(None), ModelServer(Panel()), LangfuseServer(), Ntfy()
        yahoo, sec, models, langfuse, ntfy = map(stack.enter_context, servers)
        yahoo.serve_prices("SPY", [500.0] * 130, last_closed_day(now))
        for ticker in TICKERS:
            company = Company.objects.create(ticker=ticker, cik=sec.add_company(ticker))
            Holding.objects.create(company=company, quantity=10, added_at=now - timedelta(days=1))
            yahoo.serve_prices(ticker, calm_closes(), last_closed_day(now))
        cover = "Item 2.02 Results of Operations and Financial Condition. See Exhibit 99.1."
        sec.file(TICKERS[0], "8-K", cover, now, items=["2.02"], exhibits={"EX-99.1": RESULTS})

        variables = yahoo.environment | sec.environment | models.environment | langfuse.environment
        variables["FINAGENT_NOTIFY_URLS"] = ntfy.apprise_url
        run_process("research", **variables).check_returncode()
        command = command_line("serve", "--port", port)
        service = psutil.Popen(command, env=environment(**variables), stdout=subprocess.DEVNULL)
        stack.callback(service.wait)
        stack.callback(service.terminate)

        briefing = wait_until(Briefing.objects.first, 600)
        assert briefing.outcome == "briefed", briefing.reason
        wait_until(Delivery.objects.filter(state="sent").exists, 600)
        wait_until(lambda: not Tick.objects.filter(finished_at=None).exists(), 600)
        wait_until(lambda: langfuse.requests, 600)
        requests.get(f"http://127.0.0.1:{port}/", timeout=60).raise_for_status()
        report(service)


def report(service: psutil.Process) -> None:
    total = 0.0
    for process in [service, *service.children(recursive=True)]:
        name = process.name().removeprefix("fin-")
        total += (megabytes := process.memory_full_info().pss / 1e6)
        print(f"{'serve' if process is service else name:14}{megabytes:6.0f} MB")
    print(f"{'total':14}{total:6.0f} MB (target: under {TARGET_MB})")
    if total >= TARGET_MB:
        sys.exit(1)


if __name__ == "__main__":
    main()
