"""The pages and the admin. docs/pages.md explains how they are guarded."""

from datetime import timedelta
from functools import cache

from django.utils.functional import lazy

from finagent import web_settings
from finagent.settings import environment

# Lazy, so that only a process that signs something makes the file.
_stored_key = cache(lambda: web_settings.stored_key(environment.HOME))
SECRET_KEY = environment.secret("FINAGENT_SECRET_KEY") or lazy(_stored_key, str)()

FINAGENT_DEFAULT_URL = "http://127.0.0.1:8000"
_address = web_settings.base_url(environment.text("FINAGENT_BASE_URL", FINAGENT_DEFAULT_URL))
FINAGENT_BASE_URL = _address.origin
ALLOWED_HOSTS = [_address.host, *web_settings.LOOPBACK_HOSTS]
CSRF_TRUSTED_ORIGINS = [FINAGENT_BASE_URL]
FINAGENT_TRUSTED_PROXIES = web_settings.networks(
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
    "finagent.logins.LoginRequiredMiddleware",
    "finagent.middleware.only_the_owner_writes",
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
                "finagent.monitoring.context_processors.service_problems",
            ]
        },
    }
]
