"""The card on a holding's page that shows its position in each account."""

from typing import Any

from django import template
from django.utils import timezone

from research.accounts import read_book
from research.models import Company
from research.portfolio.positions import by_account, valuations

register = template.Library()


@register.inclusion_tag("briefings/holding_positions.html", takes_context=True)
def position_card(context: template.Context, company: Company) -> dict[str, Any]:
    accounts = by_account(valuations(timezone.now()), read_book(company.ticker))
    positions = [(name, row) for name, rows in accounts.items() for row in rows]
    return {"company": company, "user": context["user"], "positions": positions}
