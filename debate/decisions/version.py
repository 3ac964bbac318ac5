"""The version of the rules that turn stored answers into a briefing."""

RULES_VERSION = 2
"""Stored with each debate. Raise it in any release that changes the claim check, the rulebook, the
briefing's text or the judge's arithmetic: `replay` works out again only the debates of this version."""
