from django.apps import AppConfig
from django.db.models.signals import post_migrate


class ResearchConfig(AppConfig):
    name = "research"

    def ready(self) -> None:
        from research.documents.search import create_index

        post_migrate.connect(create_index, sender=self)
