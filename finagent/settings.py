"""Every setting. docs/configuration.md says how they are read, and what each does."""

from datetime import timedelta
from functools import cache

from django.utils.functional import lazy

from audit.base.errors import UserError
from audit.model_io import SLOTS
from finagent import environment

# --- Django itself, and where things are stored ---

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

# --- Models, their keys and the budget ---

FINAGENT_DAILY_BUDGET_USD = environment.number("FINAGENT_DAILY_BUDGET_USD", "2.00")

FINAGENT_MODEL = environment.words("FINAGENT_MODEL")
FINAGENT_SLOT_MODELS = {slot: environment.words(f"FINAGENT_MODEL_{slot.upper()}") for slot in SLOTS}
FINAGENT_LOCAL_MODELS = environment.words("FINAGENT_LOCAL_MODELS")
FINAGENT_MODEL_PRICES = environment.words("FINAGENT_MODEL_PRICES")

ANTHROPIC_API_KEY = environment.secret("ANTHROPIC_API_KEY")
ANTHROPIC_BASE_URL = environment.text("ANTHROPIC_BASE_URL")
OPENAI_API_KEY = environment.secret("OPENAI_API_KEY")
OPENAI_BASE_URL = environment.text("OPENAI_BASE_URL")
GEMINI_API_KEY = environment.secret("GEMINI_API_KEY")
GEMINI_BASE_URL = environment.text("GEMINI_BASE_URL")

LANGFUSE_PUBLIC_KEY = environment.text("LANGFUSE_PUBLIC_KEY")
LANGFUSE_SECRET_KEY = environment.secret("LANGFUSE_SECRET_KEY")
LANGFUSE_BASE_URL = (
    environment.text("LANGFUSE_BASE_URL") or environment.text("LANGFUSE_HOST", "https://cloud.langfuse.com")
).rstrip("/")
LANGFUSE_TRACING_ENVIRONMENT = environment.text("LANGFUSE_TRACING_ENVIRONMENT", "finance-agent")

# --- How a model reads documents ---

FINAGENT_READER_SECTION_CHARACTERS = max(
    500, int(environment.number("FINAGENT_READER_SECTION_CHARACTERS", "40000"))
)
FINAGENT_READER_PARALLEL = max(1, int(environment.number("FINAGENT_READER_PARALLEL", "6")))
FINAGENT_READER_DEADLINE_SECONDS = float(environment.number("FINAGENT_READER_DEADLINE_SECONDS", "90"))

# --- What is debated, and how large and how long a debate may be ---

FINAGENT_DEBATE_DEADLINE_SECONDS = float(environment.number("FINAGENT_DEBATE_DEADLINE_SECONDS", "120"))
FINAGENT_POOL_TOKENS = int(environment.number("FINAGENT_POOL_TOKENS", "6000"))
FINAGENT_PERSONA_MAX_TOKENS = int(environment.number("FINAGENT_PERSONA_MAX_TOKENS", "2500"))
FINAGENT_DRILL_IN = environment.flag("FINAGENT_DRILL_IN", default=True)
FINAGENT_SENSITIVITY = environment.choice("FINAGENT_SENSITIVITY", "normal", ("low", "normal", "high"))

# --- The SEC ---

FINAGENT_SEC_CONTACT = environment.text("FINAGENT_SEC_CONTACT") or environment.text("EDGAR_IDENTITY")
FINAGENT_SEC_URL = environment.text("FINAGENT_SEC_URL").rstrip("/")
# The SEC allows ten a second from one address. A mock server needs no such limit.
FINAGENT_SEC_REQUESTS_PER_SECOND = 500 if FINAGENT_SEC_URL else 8
FINAGENT_SEC_TIMEOUT_SECONDS = float(environment.number("FINAGENT_SEC_TIMEOUT_SECONDS", "20"))

# --- Yahoo ---

FINAGENT_YAHOO_URL = environment.text("FINAGENT_YAHOO_URL").rstrip("/")
FINAGENT_YAHOO_TIMEOUT_SECONDS = float(environment.number("FINAGENT_YAHOO_TIMEOUT_SECONDS", "10"))
# Yahoo publishes no limit, so it gets the SEC's. A mock server needs none.
FINAGENT_YAHOO_REQUESTS_PER_SECOND = 500 if FINAGENT_YAHOO_URL else 8

# --- The Alpaca paper account. Alpaca's own variable names (APCA_...) are read too ---

ALPACA_API_KEY = environment.secret("ALPACA_API_KEY") or environment.secret("APCA_API_KEY_ID")
ALPACA_SECRET_KEY = environment.secret("ALPACA_SECRET_KEY") or environment.secret("APCA_API_SECRET_KEY")
ALPACA_BASE_URL = environment.text("ALPACA_BASE_URL") or environment.text(
    "APCA_API_BASE_URL", "https://paper-api.alpaca.markets"
)
ALPACA_DATA_URL = environment.text("ALPACA_DATA_URL", "https://data.alpaca.markets")
ALPACA_TIMEOUT_SECONDS = float(environment.number("ALPACA_TIMEOUT_SECONDS", "15"))

# --- Feeds, podcasts and the transcript service ---

FINAGENT_ALLOW_PRIVATE_LINKS = environment.flag("FINAGENT_ALLOW_PRIVATE_LINKS")
FINAGENT_WHISPER_MODEL = environment.text("FINAGENT_WHISPER_MODEL", "small")

ALPHAVANTAGE_API_KEY = environment.secret("ALPHAVANTAGE_API_KEY")
ALPHAVANTAGE_BASE_URL = environment.text("ALPHAVANTAGE_BASE_URL", "https://www.alphavantage.co").rstrip("/")
FINAGENT_TRANSCRIPT_REQUESTS_A_DAY = int(environment.number("FINAGENT_TRANSCRIPT_REQUESTS_A_DAY", "25"))

# --- The always-on service ---

REDIS_URL = environment.secret("REDIS_URL")

FINAGENT_WINDOWS = environment.windows(environment.text("FINAGENT_WINDOWS", "06:30-09:15,16:15-18:00"))
FINAGENT_COOLDOWN_MINUTES = float(environment.number("FINAGENT_COOLDOWN_MINUTES", "240"))
FINAGENT_BOOSTS_A_DAY = int(environment.number("FINAGENT_BOOSTS_A_DAY", "3"))
FINAGENT_MORNING_SHARE = environment.number("FINAGENT_MORNING_SHARE", "0.5")
if FINAGENT_MORNING_SHARE > 1:
    raise UserError(f"FINAGENT_MORNING_SHARE is {FINAGENT_MORNING_SHARE}: set it from 0 to 1, such as 0.5.")

# Whoever knows this URL can tell the monitor that all is well.
FINAGENT_PING_URL = environment.secret("FINAGENT_PING_URL")

# --- The phone ---

FINAGENT_MORNING_STATUS = environment.flag("FINAGENT_MORNING_STATUS", True)
FINAGENT_MORNING_TIME = environment.time_of_day("FINAGENT_MORNING_TIME", "08:30")
FINAGENT_WEEKLY_REVIEW = environment.flag("FINAGENT_WEEKLY_REVIEW", True)
FINAGENT_RED_FLAGS = environment.flag("FINAGENT_RED_FLAGS", True)
FINAGENT_QUIET_HOURS = environment.hours_in_a_zone("FINAGENT_QUIET_HOURS")

FINAGENT_NOTIFY_URLS = environment.secret("FINAGENT_NOTIFY_URLS")
FINAGENT_FCM_CREDENTIALS = environment.text("FINAGENT_FCM_CREDENTIALS")
FINAGENT_APNS = {
    "key": environment.text("FINAGENT_APNS_KEY_FILE"),
    "key_id": environment.text("FINAGENT_APNS_KEY_ID"),
    "team_id": environment.text("FINAGENT_APNS_TEAM_ID"),
    "topic": environment.text("FINAGENT_APNS_TOPIC"),
    "use_sandbox": environment.flag("FINAGENT_APNS_SANDBOX"),
}
PUSH_NOTIFICATIONS_SETTINGS = {"CONFIG": "briefings.push.config.Config"}

# --- The pages and the admin ---

# Lazy, so that only a process that signs something makes the file.
_stored_key = cache(lambda: environment.stored_key(FINAGENT_HOME))
SECRET_KEY = environment.secret("FINAGENT_SECRET_KEY") or lazy(_stored_key, str)()

FINAGENT_DEFAULT_URL = "http://127.0.0.1:8000"
_address = environment.base_url(environment.text("FINAGENT_BASE_URL", FINAGENT_DEFAULT_URL))
FINAGENT_BASE_URL = _address.origin
ALLOWED_HOSTS = [_address.host, *environment.LOOPBACK_HOSTS]
CSRF_TRUSTED_ORIGINS = [FINAGENT_BASE_URL]
FINAGENT_TRUSTED_PROXIES = environment.networks(
    environment.words("FINAGENT_TRUSTED_PROXIES", "127.0.0.1 ::1" if _address.https else "")
)

SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = _address.https
SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https") if _address.https else None
SECURE_HSTS_SECONDS = 30 * 24 * 3600 if _address.https else 0
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = _address.https
# `https_beyond_loopback` makes this redirect: Django's own cannot spare 127.0.0.1.
SILENCED_SYSTEM_CHECKS = ["security.W008"] if _address.https else []

LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "today"
LOGOUT_REDIRECT_URL = "login"
SESSION_COOKIE_AGE = 90 * 24 * 3600  # A tap on a push should not end at the login.
SESSION_COOKIE_NAME = "finagent_session"  # Cookies ignore the port, and 127.0.0.1 has other tenants.
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword")
]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_CLIENT_IP_CALLABLE = "finagent.middleware.client_address"
AXES_LOCKOUT_TEMPLATE = "briefings/locked_out.html"
AXES_VERBOSE = False

ROOT_URLCONF = "finagent.urls"
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True  # Straight from the installed apps, with no collectstatic.
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "finagent.middleware.https_beyond_loopback",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "finagent.middleware.page_headers",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "finagent.middleware.LoginRequiredMiddleware",
    "finagent.middleware.only_the_owner_writes",
    "finagent.middleware.NoGuessingInTheAdmin",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]

# By default, and with DEBUG off, Django only mails a failed page's traceback, to nobody.
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "handlers": {"stderr": {"class": "logging.StreamHandler", "level": "ERROR"}},
    "loggers": {"django.request": {"handlers": ["stderr"]}},
}

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "finagent.monitoring.views.service_problems",
            ]
        },
    }
]
