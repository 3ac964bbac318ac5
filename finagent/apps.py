from importlib import import_module

from django.apps import AppConfig, apps
from django.db.backends.signals import connection_created
from django.db.models.signals import post_migrate


class FinagentConfig(AppConfig):
    name = "finagent"
    verbose_name = "Service"

    def ready(self) -> None:
        from briefings.reviewers import install_group
        from finagent.database import mark_in_use

        connection_created.connect(mark_in_use)
        # `auth` comes after our apps, so their permissions exist when its signal fires.
        post_migrate.connect(install_group, sender=apps.get_app_config("auth"))
        import_module("finagent.checks")
