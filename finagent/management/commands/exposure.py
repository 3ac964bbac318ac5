from dataclasses import asdict
from datetime import timedelta
from typing import Any

from django.core.management.base import CommandParser
from django.utils import timezone

from finagent.management import base
from research.portfolio.exposure import nport
from research.portfolio.exposure.look_through import Share
from research.portfolio.exposure.makeups import exposure_of, import_fund_report, refresh_makeups
from research.portfolio.exposure.terminal import show_exposure
from research.portfolio.positions import valuations
from research.sandbox import read_file


class Command(base.Command):
    help = "Show concentration by sector and by security, looking through funds."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--nport", nargs=2, metavar=("FUND", "FILE"), help="first import a fund's Form N-PORT (XML)"
        )

    def run(self, **options: Any) -> base.Result:
        now = timezone.now()
        if options["nport"]:
            ticker, path = options["nport"]
            report = import_fund_report(ticker, read_file(path, max_bytes=nport.MAX_BYTES))
            self.progress.print(f"Imported the holdings of {report.name} on {report.makeup.as_of}.")
        gaps = sorted({str(failure) for failure in refresh_makeups(now, retry_after=timedelta(0))})
        for gap in gaps:
            self.progress.print(gap)
        exposure = exposure_of(valuations(now), timezone.localdate())
        data = asdict(exposure) | {
            "sectors": [_as_json(share) for share in exposure.sectors],
            "securities": [_as_json(share) for share in exposure.securities],
            "unseen_pct": exposure.unseen_pct,
            "gaps": gaps,
        }
        return base.Result(data, show_exposure(exposure))


def _as_json(share: Share) -> dict[str, Any]:
    return asdict(share) | {"pct": share.pct}
