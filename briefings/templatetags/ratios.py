"""Writes a multiple, a dividend, or an amount without its sign."""

from django import template

from research.text import wording

register = template.Library()
register.filter("times", wording.times)
register.filter("per_share", wording.price)
register.filter("unsigned", lambda amount: abs(amount))
