"""Where documents come from."""

import os

from finagent.settings import environment

FINAGENT_SEC_CONTACT = environment.text("FINAGENT_SEC_CONTACT") or environment.text("EDGAR_IDENTITY")
FINAGENT_SEC_URL = environment.text("FINAGENT_SEC_URL").rstrip("/")
# The SEC allows ten a second from one address. A mock server needs no such limit.
FINAGENT_SEC_REQUESTS_PER_SECOND = 500 if FINAGENT_SEC_URL else 8
FINAGENT_SEC_TIMEOUT_SECONDS = float(environment.number("FINAGENT_SEC_TIMEOUT_SECONDS", "20"))

# edgartools makes its folders as it is imported, in the user's home unless told otherwise.
os.environ["EDGAR_LOCAL_DATA_DIR"] = str(environment.HOME / "edgar")
os.environ["EDGAR_CACHE_DIR"] = str(environment.HOME / "edgar" / "cache")
