from django import template

from briefings.citations import filing_link

register = template.Library()
register.simple_tag(filing_link)
