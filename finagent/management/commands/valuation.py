from argparse import ArgumentParser
from typing import Any

from django.utils import timezone

from finagent.management import base
from research.analysis.terminal import show_valuation
from research.analysis.trends import trends_of
from research.analysis.valuation import valuation_of
from research.companies import stored_company
from research.financials.accounts import accounts_of
from research.financials.as_of import figures_as_of
from research.financials.fundamentals import refresh_fundamentals
from research.portfolio.exposure.makeups import refresh_makeups


class Command(base.Command):
    help = "Show a company's multiples against its own five years and its peers, and its trends."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("ticker", metavar="TICKER")
        parser.add_argument("--as-of", type=base.moment, metavar="TIME", help="as it stood at that time")

    def run(self, **options: Any) -> base.Result:
        company, now = stored_company(options["ticker"]), timezone.now()
        failures = refresh_fundamentals(company, options["as_of"] or now).values()
        for failure in dict.fromkeys(map(str, (*failures, *refresh_makeups(now)))):
            self.progress.print(failure)
        accounts = accounts_of(figures_as_of(company, options["as_of"] or timezone.now()))
        valuation = valuation_of(accounts)
        if options["json"]:
            for note in valuation.notes:
                self.stderr.write(note)
            return base.Result(valuation.as_json(), "")
        return base.Result(None, show_valuation(company, valuation, trends_of(accounts)))
