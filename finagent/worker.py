"""The app that the service's processes share: `celery -A finagent.worker worker`."""

from django.conf import settings

from finagent.celery import make_app

app = make_app(settings.REDIS_URL, settings.REDIS_URL)
