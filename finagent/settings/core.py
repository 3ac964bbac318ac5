"""Django itself, and where things are stored."""

from finagent.settings import environment

FINAGENT_HOME = environment.HOME
FINAGENT_OFFLINE = environment.flag("FINAGENT_OFFLINE")
FINAGENT_SECRETS = environment.secrets_read

INSTALLED_APPS = [
    "finagent",
    "briefings",
    "debate",
    "research",
    "audit",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "axes",
    "django_celery_beat",
    "push_notifications",
]

DATABASES = {
    "default": {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": FINAGENT_HOME / "finagent.sqlite3",
        "OPTIONS": {
            # Only all three together (WAL, IMMEDIATE, a timeout) end "database is locked".
            "transaction_mode": "IMMEDIATE",
            "timeout": 20,
            # Without recursive triggers, INSERT OR REPLACE slips past the append-only guard.
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA recursive_triggers=ON;",
        },
    }
}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

USE_TZ = True
USE_I18N = False
TIME_ZONE = "America/New_York"
