from django.apps import AppConfig
from django.db.models.signals import post_migrate, post_save


class ResearchConfig(AppConfig):
    name = "research"

    def ready(self) -> None:
        from research.documents.attribution import adopt_documents
        from research.documents.search import create_index

        post_migrate.connect(create_index, sender=self)
        post_save.connect(adopt_documents, sender="research.Company")
