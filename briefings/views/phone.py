"""The Phone page: turn pushes on, try them, and see what was sent."""

import hashlib
import json
from contextlib import suppress
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from audit.base.errors import UserError
from briefings.models import Delivery
from briefings.notifications import outbox
from briefings.push import address, apprise, registration
from briefings.push.keys import ensure_web_push_keys

RECENT = 10
DOUBLE_CLICK = timedelta(seconds=10)
KINDS = {"web": "Web Push", "fcm": "FCM", "apns": "APNs"}


def show(request: HttpRequest) -> HttpResponse:
    try:
        public_key = ensure_web_push_keys()
    except UserError as error:
        public_key = ""
        messages.error(request, str(error))
    context = {
        "public_key": request.user.is_superuser and public_key,
        "address_warning": address.warning(),
        "devices": [
            _device(channel, device)
            for channel, model in registration.DEVICES.items()
            for device in model.objects.order_by("pk")
        ],
        "urls": [recipient.label for recipient in apprise.recipients()],
        "status": outbox.status(timezone.now()),
        "deliveries": Delivery.objects.select_related("briefing", "notice").order_by("-id")[:RECENT],
        "morning_time": settings.FINAGENT_MORNING_STATUS and f"{settings.FINAGENT_MORNING_TIME:%H:%M}",
        "red_flags": settings.FINAGENT_RED_FLAGS,
        "quiet_hours": settings.FINAGENT_QUIET_HOURS
        and "{:%H:%M} to {:%H:%M}, {}".format(*settings.FINAGENT_QUIET_HOURS),
    }
    return render(request, "briefings/phone.html", context)


@require_POST
def register(request: HttpRequest) -> HttpResponse:
    """Registers a device. Answers a JSON request with JSON, and the form with a redirect to the page."""
    if request.content_type == "application/json":
        try:
            device, new = registration.register(_json_object(request.body), request.user)
        except UserError as error:
            return JsonResponse({"error": str(error)}, status=400)
        return JsonResponse({"id": device.pk}, status=201 if new else 200)
    try:
        registration.register(request.POST, request.user)
        messages.success(request, "Added. Send a test to try it.")
    except UserError as error:
        messages.error(request, f"Not added: {error}")
    return redirect("phone")


@require_POST
def remove(request: HttpRequest, channel: str, number: int) -> HttpResponse:
    registration.remove(channel, number)
    return redirect("phone")


@require_POST
def send_test(request: HttpRequest) -> HttpResponse:
    try:
        if not (deliveries := outbox.send_test(unless_within=DOUBLE_CLICK)):
            messages.info(request, "A test was sent a moment ago. Its result is under Latest pushes.")
        for delivery in deliveries:
            messages.add_message(
                request, messages.ERROR if delivery.error else messages.SUCCESS, delivery.result
            )
    except UserError as error:
        messages.error(request, str(error))
    return redirect("phone")


@login_not_required
def service_worker(request: HttpRequest) -> HttpResponse:
    """Serves the service worker from the root, its scope. It needs no login: browsers refresh it without."""
    return render(request, "briefings/service_worker.js", content_type="text/javascript")


def _device(channel: str, device: Any) -> dict[str, Any]:
    return {
        "channel": channel,
        "kind": KINDS[channel],
        "number": device.pk,
        "name": device.name,
        "active": device.active,
        "added": device.date_created,
        # Lets a browser find itself in the list, with no endpoint on the page.
        "digest": hashlib.sha256(device.registration_id.encode()).hexdigest(),
    }


def _json_object(body: bytes) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        if isinstance(given := json.loads(body), dict):
            return given
    raise UserError("The body must be a JSON object.")
