from typing import Any

from django.utils import timezone

from finagent.management import base
from research.financials.fundamentals import refresh_fundamentals
from research.market.prices import refresh_prices
from research.models import Company
from research.portfolio.income import income_of
from research.portfolio.income_table import show_income
from research.portfolio.positions import valuations


class Command(base.Command):
    help = "Show each holding's dividend, yield, cover and next date, and the portfolio's yearly income."

    def run(self, **options: Any) -> base.Result:
        failures = []
        for company in Company.objects.filter(holding__isnull=False):
            failures.append(refresh_prices(company, timezone.now()))
            failures += refresh_fundamentals(company, timezone.now()).values()
        for failure in dict.fromkeys(map(str, filter(None, failures))):
            self.progress.print(failure)
        now = timezone.now()
        income = income_of(valuations(now), now)
        return base.Result([row.as_json() for row in income.rows], show_income(income))
