"""Adding a phone: the page, the endpoint, the service worker, and what the admin cannot do."""

import json

import pytest
from django.contrib import admin
from django.test import Client
from push_notifications.models import APNSDevice, GCMDevice, WebPushDevice

from briefings.notifications import outbox
from briefings.push.keys import private_key_path
from finagent.doctor import examine
from finagent.service.web_server import adopt_address
from tests.support.commands import run_text
from tests.support.pages import PHONE, log_in, parsed, words
from tests.support.phones import TOPIC

ENDPOINT = "https://push.example.com/send/abc"
# A real subscription would call the browser maker's service.
FAKE_SUBSCRIPTIONS = """
const made = (applicationServerKey) => ({ ...given, options: { applicationServerKey }, toJSON: () => given });
PushManager.prototype.subscribe = async ({ applicationServerKey }) => {
  localStorage.kept = JSON.stringify([...applicationServerKey]);
  return made(applicationServerKey);
};
PushManager.prototype.getSubscription = async () => localStorage.kept && made(JSON.parse(localStorage.kept));
"""
SHOWN = "async () => (await (await navigator.serviceWorker.ready).getNotifications()).map((n) => n.body)"


@pytest.fixture
def subscription(web_push):
    web_push.device.delete()
    return {"channel": "web", **web_push.subscription(ENDPOINT)}


@pytest.fixture
def context(chromium):
    return chromium.new_context(viewport=PHONE, permissions=["notifications"])


def register(client, body):
    return client.post("/phone/devices/", body, content_type="application/json")


def test_registering_needs_a_login_and_the_pages_token(subscription, owner_account):
    client = Client()
    assert register(client, subscription).url.startswith("/login/")
    client = Client(enforce_csrf_checks=True)
    client.force_login(owner_account)
    assert register(client, subscription).status_code == 403
    assert not WebPushDevice.objects.exists()


def test_registering_again_renews_the_same_device(subscription, owner_client):
    assert register(owner_client, {**subscription, "name": "My\x00 phone"}).status_code == 201
    WebPushDevice.objects.update(active=False)
    assert register(owner_client, subscription).status_code == 200
    device = WebPushDevice.objects.get()
    assert (device.name, device.active, device.user.username) == ("My phone", True, "owner")


def test_what_could_never_be_pushed_to_is_refused(subscription, owner_client):
    endpoints = ["http://push.example.com/a", "https://127.0.0.1/a", "https://a.localhost/a", "", 7]
    changes = [{"registration_id": endpoint} for endpoint in endpoints]
    changes += [{"p256dh": "B" * 87}, {"auth": "short"}, {"channel": "fax"}, {"channel": "apns"}]
    for body in [*({**subscription, **change} for change in changes), "[]", "{"]:
        response = register(owner_client, body)
        assert (response.status_code, "must be" in response.json()["error"]) == (400, True), body
    assert not WebPushDevice.objects.exists()


def test_an_apps_token_can_be_pasted_and_removed(owner_client):
    owner_client.post("/phone/devices/", {"channel": "apns", "registration_id": f"<{'AB12CD34 ' * 8}>"})
    page = owner_client.post(
        "/phone/devices/", {"channel": "fcm", "registration_id": "d:APA91b" * 9}, follow=True
    )
    assert APNSDevice.objects.get().registration_id == "ab12cd34" * 8
    owner_client.post(parsed(page).css_first("form[action*='fcm']").attributes["action"])
    assert (GCMDevice.objects.count(), APNSDevice.objects.count()) == (0, 1)


def test_the_test_button_says_how_each_send_went_and_shows_no_secret(owner_client, web_push, ntfy):
    web_push.status = 410
    page = owner_client.post("/phone/test/", follow=True)
    assert "Not sent to Safari on iPhone. The subscription has ended." in words(page)
    assert "Sent to ntfy" in words(page)
    assert "Safari on iPhone Retired" in words(page)
    assert TOPIC not in page.content.decode()


def test_a_damaged_key_is_explained_and_left_alone(owner_client):
    private_key_path().write_text("damaged")
    assert "cannot be read. Restore it" in words(owner_client.get("/phone/"))
    assert private_key_path().read_text() == "damaged"


def test_the_manifest_and_its_icons_load_without_a_session(client):
    address = parsed(client.get("/login/")).css_first("link[rel=manifest]").attributes["href"]
    manifest = json.loads(client.get(address).getvalue())
    assert manifest["display"] == "standalone"
    for icon in manifest["icons"]:
        assert client.get(address.replace("manifest.json", icon["src"]))["Content-Type"] == "image/png"


def test_no_admin_page_can_push(owner_client, web_push, rf, owner_account):
    request = rf.get("/")
    request.user = owner_account
    pages = [page for page in admin.site._registry.values() if page.opts.app_label == "push_notifications"]
    assert {action for page in pages for action in page.get_actions(request)} == {"delete_selected"}
    for adding in ("briefings/delivery", "briefings/notice", "push_notifications/webpushdevice"):
        assert owner_client.get(f"/admin/{adding}/add/").status_code == 403
    device_page = owner_client.get(f"/admin/push_notifications/webpushdevice/{web_push.device.pk}/change/")
    assert device_page.status_code == 200
    assert TOPIC not in device_page.content.decode()


def test_a_browser_subscribes_and_shows_a_repeated_push_once(context, site, owner_account, subscription):
    from playwright.sync_api import expect

    given = {"endpoint": ENDPOINT, "keys": {name: subscription[name] for name in ("p256dh", "auth")}}
    context.add_init_script(f"const given = {json.dumps(given)}; {FAKE_SUBSCRIPTIONS}")
    page = context.new_page()
    page.goto(f"{site}/phone/")
    log_in(page)
    page.get_by_role("button", name="Turn on notifications").click()
    expect(page.get_by_text("Notifications come to this device.")).to_be_visible(timeout=60_000)
    assert WebPushDevice.objects.get().registration_id == ENDPOINT

    devtools = context.new_cdp_session(page)
    devtools.send("ServiceWorker.enable")
    shown = []
    for body in ("First try.", "<b>Second</b> try."):
        data = json.dumps(
            {"title": "ACME: lean bearish", "body": body, "url": "/briefings/1/", "tag": "same"}
        )
        devtools.send(
            "ServiceWorker.deliverPushMessage", {"origin": site, "registrationId": "0", "data": data}
        )
        for _ in range(300):
            page.wait_for_timeout(200)
            shown = page.evaluate(SHOWN)
            if body in shown:
                break
    assert shown == ["<b>Second</b> try."]


def test_pushes_link_to_the_port_that_is_served_and_a_useless_address_is_named(owner_client, ntfy, settings):
    default, settings.ALLOWED_HOSTS = settings.FINAGENT_DEFAULT_URL, ["testserver"]
    for bind in ("192.168.1.20", "127.0.0.1"):
        adopt_address(bind, 8123)
        settings.FINAGENT_BASE_URL = default  # As in any other process.
        outbox.send_test()
    assert [push.url for push in ntfy.pushes] == ["http://192.168.1.20:8123/phone/", ""]
    for text in (owner_client.get("/phone/").text, run_text("init", "--budget", "2"), str(list(examine()))):
        assert "127.0.0.1:8123, which no phone can open" in " ".join(text.split())
    settings.FINAGENT_BASE_URL = "https://agent.example.com"
    assert "no phone can open" not in owner_client.get("/phone/").text
