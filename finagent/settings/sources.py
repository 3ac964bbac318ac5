"""Where documents come from."""

from finagent.settings import environment

FINAGENT_SEC_CONTACT = environment.text("FINAGENT_SEC_CONTACT") or environment.text("EDGAR_IDENTITY")
