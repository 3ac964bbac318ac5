from django import template

from briefings.scorecard import wording

register = template.Library()
register.filter("hits", wording.hits)
register.filter("details", wording.details)
register.filter("excess", wording.excess)
