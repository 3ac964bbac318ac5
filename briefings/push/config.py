from urllib.parse import urlsplit

from django.conf import settings

from briefings.push.keys import private_key_path
from briefings.push.message import TIMEOUT_SECONDS


class Config:
    """Supplies django-push-notifications' configuration from our settings."""

    def get_wp_private_key(self, application_id: str | None) -> str:
        return str(private_key_path())

    def get_wp_claims(self, application_id: str | None) -> dict[str, str]:
        # Push services want a contact, and Apple's refuses one at localhost.
        site = urlsplit(settings.FINAGENT_BASE_URL)
        named = site.scheme == "https" and "." in site.netloc
        return {"sub": f"https://{site.hostname}" if named else "mailto:owner@example.com"}

    def get_wp_error_timeout(self, application_id: str | None) -> int:
        return TIMEOUT_SECONDS

    def get_max_recipients(self, application_id: str | None) -> int:
        return 1
