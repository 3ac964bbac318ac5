"""`/healthz`, for a monitor that cannot log in. It says only whether the service is working."""

from django.contrib.auth.decorators import login_not_required
from django.db import DatabaseError
from django.http import HttpRequest, JsonResponse
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from finagent.monitoring import liveness


@login_not_required
@never_cache
@require_safe
def healthz(request: HttpRequest) -> JsonResponse:
    # The problems' own words stay out: they name holdings.
    try:
        ok = not liveness.problems(timezone.now())
        service = "stalled" if not ok else "working" if liveness.last_tick() else "not started"
    except DatabaseError:
        ok, service = False, "database unavailable"
    return JsonResponse({"ok": ok, "service": service}, status=200 if ok else 503)
