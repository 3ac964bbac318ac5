"""Each channel, through its real library, to a stand-in on loopback."""

import json
import logging
import time

import pytest
from django.utils import timezone

from audit.models import Event
from briefings.models import Delivery
from briefings.notifications import outbox
from briefings.push.keys import ensure_web_push_keys, private_key_path
from briefings.push.message import cut
from tests.support.commands import run_json
from tests.support.loopback import Response
from tests.support.phones import TOPIC

CHANNELS = ["web_push", "fcm", "apns", "ntfy"]
SENTENCE = 'Margins rose *sharply* to "47.5%" 📈👨‍👩‍👧 in <b>Q3</b>.'
LINK = "http://agent.example/briefings/7/"
DAY = 24 * 3600


def send(body="A body.", key="key"):
    now = timezone.now()
    [delivery] = outbox.deliver_now(
        outbox.queue_notice("red_flag", key, "A title", body, "/briefings/7/", now), now
    )
    return delivery


def is_active(service):
    service.device.refresh_from_db()
    return service.device.active


@pytest.fixture(params=CHANNELS)
def service(request):
    return request.getfixturevalue(request.param)


def test_text_arrives_as_written(service):
    assert send(f"{SENTENCE}\x1b\u202e").state == "sent"
    [push] = service.pushes
    assert (push.title, push.body.removesuffix(f"\n{LINK}"), push.url) == ("A title", SENTENCE, LINK)


def test_a_link_that_no_phone_can_open_is_left_out(service, settings, request):
    settings.FINAGENT_BASE_URL = settings.FINAGENT_DEFAULT_URL
    assert send().state == "sent"
    [push] = service.pushes
    on_its_own_site = request.node.callspec.params["service"] == "web_push"
    assert (push.body, push.url or "") == ("A body.", "/briefings/7/" if on_its_own_site else "")


def test_a_long_message_is_cut_after_a_sentence_and_keeps_its_link(service):
    text = " ".join([SENTENCE] * 100)
    assert len(text) > 5000
    assert send(text).state == "sent"
    [push] = service.pushes
    kept = push.body.removesuffix(f"\n{LINK}")
    assert 3000 < push.size <= 4096
    assert kept.endswith(f"{SENTENCE} …")
    assert text.startswith(kept.removesuffix("…"))
    assert push.url == LINK


def test_a_wall_of_emoji_still_fits(service):
    assert send("📈" * 5000).state == "sent"
    [push] = service.pushes
    assert push.size <= 4096
    assert push.body.startswith("📈" * 500)


@pytest.mark.parametrize(
    ("text", "limit", "kept"),
    [
        ("Revenue rose to $412 million this year", 24, "Revenue rose to …"),
        ("👨‍👩‍👧" * 4, 14, "👨‍👩‍👧👨‍👩‍👧 …"),
        ("🇩🇪" * 6, 7, "🇩🇪🇩🇪 …"),
        ("First line\nsecond line here", 20, "First line …"),
        ("No room at all", 1, "…"),
    ],
)
def test_a_cut_splits_no_figure_or_symbol(text, limit, kept):
    assert cut(text, lambda shorter: len(shorter) <= limit) == kept


def test_web_push_is_signed_urgent_and_kept_for_a_phone_that_is_off(web_push):
    from py_vapid import Vapid

    send()
    [push] = web_push.pushes
    assert push.headers["Urgency"] == "high"
    assert "Topic" not in push.headers  # Apple's service may refuse a push that has one.
    assert int(push.headers["TTL"]) > DAY
    assert Vapid.verify(push.headers["Authorization"])
    assert push.headers["Authorization"].endswith(f"k={ensure_web_push_keys()}")
    assert private_key_path().stat().st_mode & 0o077 == 0


def test_fcm_and_apns_are_kept_for_a_phone_that_is_off(fcm, apns):
    assert len(run_json("push", "test")) == 2
    assert int(fcm.pushes[0].headers["ttl"].removesuffix("s")) > DAY
    assert int(apns.pushes[0].headers["apns-expiration"]) > time.time() + DAY
    assert apns.pushes[0].headers["apns-topic"] == "example.finagent"


def assert_retired_only_if_dead(service, dead):
    assert (send().state, is_active(service)) == (("failed", False) if dead else ("pending", True))


@pytest.mark.parametrize("status", [404, 410, 400, 403, 413, 429, 500])
def test_web_push_retires_only_an_ended_subscription(web_push, status):
    web_push.status = status
    assert_retired_only_if_dead(web_push, dead=status in (404, 410))


@pytest.mark.parametrize(
    "refusal",
    [
        (404, "NOT_FOUND", "UNREGISTERED"),
        (400, "INVALID_ARGUMENT", "INVALID_ARGUMENT"),
        (403, "PERMISSION_DENIED", "SENDER_ID_MISMATCH"),
    ],
)
def test_fcm_retires_only_an_unregistered_device(fcm, refusal):
    fcm.refuse(*refusal)
    assert_retired_only_if_dead(fcm, dead="UNREGISTERED" in refusal)


@pytest.mark.parametrize(
    "refusal",
    [(410, "Unregistered"), (400, "BadDeviceToken"), (400, "DeviceTokenNotForTopic"), (503, "Shutdown")],
)
def test_apns_retires_only_an_unregistered_device(apns, refusal):
    apns.status, apns.reason = refusal
    assert_retired_only_if_dead(apns, dead=410 in refusal)


def test_a_service_that_is_down_is_retried_and_its_address_stays_secret(service, caplog):
    caplog.set_level(logging.INFO)
    service.close()
    delivery = send()
    assert (delivery.state, bool(delivery.error)) == ("pending", True)
    assert not hasattr(service, "device") or is_active(service)
    assert TOPIC not in str([*Delivery.objects.values(), *Event.objects.values(), caplog.text])


def test_a_refusal_by_ntfy_names_the_code_and_not_the_topic(ntfy, capsys):
    ntfy.status = 403
    assert send().error == "ntfy refused it (error 403). Check FINAGENT_NOTIFY_URLS."
    assert TOPIC not in capsys.readouterr().err


def test_missing_keys_are_named(web_push, fcm, apns, settings):
    private_key_path().unlink()
    settings.FINAGENT_FCM_CREDENTIALS = ""
    settings.FINAGENT_APNS["key"] = ""
    errors = [delivery.error for delivery in outbox.send_test()]
    for error, remedy in zip(errors, ["Web Push key", "FCM_CREDENTIALS", "APNS_KEY_FILE"], strict=True):
        assert remedy in error


def test_a_bad_url_does_not_stop_a_good_one(ntfy, settings):
    settings.FINAGENT_NOTIFY_URLS = f"{TOPIC}, nosuch://{TOPIC}\n{ntfy.apprise_url},"
    *bad, good = outbox.send_test()
    assert [delivery.state for delivery in (*bad, good)] == ["failed", "failed", "sent"]
    assert all("cannot read this URL" in each.result and TOPIC not in each.result for each in bad)


@pytest.mark.parametrize(("markup", "escaped"), [("markdown", r"\*sharply\*"), ("html", "&lt;b&gt;")])
def test_a_service_that_reads_markup_gets_the_text_escaped(web_server, settings, markup, escaped):
    web_server.routes["/hook"] = Response({})
    settings.FINAGENT_NOTIFY_URLS = f"json://127.0.0.1:{web_server.port}/hook?format={markup}"
    send(SENTENCE)
    assert escaped in json.loads(web_server.requests[0].body)["message"]
