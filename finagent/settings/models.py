"""Models, their keys and the budget."""

from finagent.settings import environment

FINAGENT_DAILY_BUDGET_USD = environment.number("FINAGENT_DAILY_BUDGET_USD", "2.00")
