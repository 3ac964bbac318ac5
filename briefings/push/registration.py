"""Checks and stores the devices that ask for pushes."""

import re
from base64 import urlsafe_b64decode
from collections.abc import Mapping
from typing import Any

from django.db import transaction
from push_notifications.models import APNSDevice, GCMDevice, WebPushDevice

from audit.base.errors import UserError
from audit.log import record

DEVICES = {"web": WebPushDevice, "fcm": GCMDevice, "apns": APNSDevice}
LONGEST_NAME = 60
# The server will post to a Web Push endpoint, so it must name a public host: no address, port or local name.
_PUBLIC_HOST = r"(?:[a-z0-9-]+\.)+(?!(?:localhost|local|internal|lan|home|arpa)\b)[a-z]{2,}"
_FORMS = {
    "web": (
        rf"https://{_PUBLIC_HOST}(?::443)?/[!-~]{{1,2000}}",
        "the https:// address of a public push service",
    ),
    "fcm": (r"[\w:.-]{20,1000}", "an FCM registration token"),
    "apns": (r"(?:[0-9a-f]{2}){32,100}", "an APNs device token, in hexadecimal"),
}


@transaction.atomic
def register(given: Mapping[str, Any], user: Any) -> tuple[Any, bool]:
    """Stores or renews a device. Returns it and whether it is new, or raises UserError."""
    channel, token = _text(given, "channel"), _text(given, "registration_id")
    if channel not in DEVICES:
        raise UserError(f"channel must be one of {', '.join(DEVICES)}.")
    if channel == "apns":
        token = re.sub(r"[<> ]", "", token).lower()  # As Xcode prints it.
    pattern, description = _FORMS[channel]
    if not re.fullmatch(pattern, token, re.ASCII):
        raise UserError(f"registration_id must be {description}.")
    fields = {"active": True, "user": user, **(_browser_keys(given) if channel == "web" else {})}
    if name := "".join(filter(str.isprintable, _text(given, "name")))[:LONGEST_NAME]:
        fields["name"] = name
    device, new = DEVICES[channel].objects.update_or_create(registration_id=token, defaults=fields)
    record("device.registered", channel=channel, device=device.pk, name=device.name)
    return device, new


@transaction.atomic
def remove(channel: str, number: int) -> None:
    if channel in DEVICES and DEVICES[channel].objects.filter(pk=number).delete()[0]:
        record("device.removed", channel=channel, device=number)


def _browser_keys(given: Mapping[str, Any]) -> dict[str, str]:
    from cryptography.hazmat.primitives.asymmetric.ec import SECP256R1, EllipticCurvePublicKey

    point, secret = _text(given, "p256dh"), _text(given, "auth")
    problem = UserError("p256dh and auth must be the subscription's keys, as the browser gives them.")
    if not (
        re.fullmatch(r"[\w-]{87}=?", point, re.ASCII) and re.fullmatch(r"[\w-]{22}(==)?", secret, re.ASCII)
    ):
        raise problem
    try:
        EllipticCurvePublicKey.from_encoded_point(SECP256R1(), urlsafe_b64decode(f"{point}="))
    except ValueError:
        raise problem from None
    return {"p256dh": point, "auth": secret}


def _text(given: Mapping[str, Any], name: str) -> str:
    value = given.get(name)
    return value.strip() if isinstance(value, str) else ""
