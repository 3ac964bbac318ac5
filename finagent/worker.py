"""The service's app, for Celery's own tools: `celery -A finagent.worker inspect active`."""

from finagent.broker import service_app

app = service_app()
