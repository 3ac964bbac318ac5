"""What the pages show but cannot import, since it lives in this layer, above them."""

from collections.abc import Callable

from django.http import HttpRequest
from django.utils import timezone

from finagent.monitoring import liveness


def service_problems(request: HttpRequest) -> dict[str, Callable[[], list[str]]]:
    """A function, so that only a page that shows them pays for the queries."""
    return {"service_problems": lambda: liveness.problems(timezone.now())}
