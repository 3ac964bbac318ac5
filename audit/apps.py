from typing import Any

from django.apps import AppConfig
from django.db.models.signals import post_migrate


class AuditConfig(AppConfig):
    name = "audit"

    def ready(self) -> None:
        post_migrate.connect(_guard_the_log, sender=self)


def _guard_the_log(**signal: Any) -> None:
    from audit.integrity import install_triggers

    install_triggers()
