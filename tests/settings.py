"""The real settings, read from an environment that holds no key and no home of the developer's."""

import atexit
import os
import shutil
import tempfile

PRIVATE_PREFIXES = (
    "FINAGENT_",
    "ANTHROPIC_",
    "OPENAI_",
    "GEMINI_",
    "LANGFUSE_",
    "ALPACA_",
    "ALPHAVANTAGE_",
    "APCA_",
    "EDGAR_",
)
for _name in list(os.environ):
    if _name.startswith(PRIVATE_PREFIXES) or _name in {"REDIS_URL", "CREDENTIALS_DIRECTORY", "NOTIFY_SOCKET"}:
        del os.environ[_name]

os.environ["FINAGENT_HOME"] = tempfile.mkdtemp(prefix="finagent-tests-")
os.environ["FINAGENT_OFFLINE"] = "1"
atexit.register(shutil.rmtree, os.environ["FINAGENT_HOME"], ignore_errors=True)

from finagent.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
