"""Stand-ins for the four push services, on loopback. Each keeps what it was sent in `pushes`."""

import json
import os
import socketserver
import ssl
import threading
from base64 import urlsafe_b64encode
from dataclasses import dataclass
from datetime import UTC, datetime
from ipaddress import ip_address

import pytest

from tests.support.loopback import LoopbackServer, Response

TOPIC = "a-secret-topic"


@dataclass
class Push:
    title: str
    body: str
    url: str
    size: int
    """The bytes that count against the service's limit."""
    headers: object
    collapse_key: str = ""


class Ntfy(LoopbackServer):
    status = 200

    @property
    def apprise_url(self):
        return f"ntfy://127.0.0.1:{self.port}/{TOPIC}?mode=private"

    @property
    def pushes(self):
        sent = [(json.loads(request.body), request.headers) for request in self.requests]
        return [
            Push(
                body["title"],
                body["message"],
                headers.get("X-Click", ""),
                len(body["message"].encode()),
                headers,
            )
            for body, headers in sent
        ]

    def respond(self, request):
        return Response({}, self.status)


class WebPushService(LoopbackServer):
    """Also plays the browser, which alone can decrypt."""

    status = 201

    def __init__(self, tls):
        super().__init__(tls)
        self.browser_key, self.auth = new_key(), os.urandom(16)

    def subscription(self, endpoint=None):
        from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

        point = self.browser_key.public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
        keys = {"p256dh": point, "auth": self.auth}
        keys = {name: urlsafe_b64encode(key).rstrip(b"=").decode() for name, key in keys.items()}
        return {"registration_id": endpoint or f"{self.url}/{TOPIC}", **keys}

    @property
    def pushes(self):
        return [self._decrypt(request) for request in self.requests]

    def respond(self, request):
        return Response("", self.status)

    def _decrypt(self, request):
        import http_ece

        sent = json.loads(http_ece.decrypt(request.body, private_key=self.browser_key, auth_secret=self.auth))
        return Push(sent["title"], sent["body"], sent["url"], len(request.body), request.headers, sent["tag"])


class Firebase(LoopbackServer):
    answer = Response({"name": "projects/finagent/messages/1"})

    def refuse(self, status, code, fcm_code):
        detail = {"@type": "type.googleapis.com/google.firebase.fcm.v1.FcmError", "errorCode": fcm_code}
        self.answer = Response({"error": {"status": code, "message": "No.", "details": [detail]}}, status)

    @property
    def messages(self):
        return [json.loads(request.body)["message"] for request in self.requests]

    @property
    def pushes(self):
        return [
            Push(
                **sent["notification"],
                url=sent["data"]["url"],
                size=len(json.dumps(sent, ensure_ascii=False).encode()),
                headers=sent["android"],
                collapse_key=sent["android"]["notification"]["tag"],
            )
            for sent in self.messages
        ]

    def respond(self, request):
        return self.answer


class Apple(socketserver.ThreadingTCPServer):
    """Speaks HTTP/2."""

    daemon_threads = True
    status, reason = 200, ""

    def __init__(self, tls):
        super().__init__(("127.0.0.1", 0), None)
        self.tls, self.pushes = tls, []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def finish_request(self, request, client_address):
        from h2 import config, connection, events

        http = connection.H2Connection(config.H2Configuration(client_side=False, header_encoding="utf-8"))
        http.initiate_connection()
        body = b""
        with self.tls.wrap_socket(request, server_side=True) as stream:
            while data := stream.recv(65536):
                for event in http.receive_data(data):
                    if isinstance(event, events.RequestReceived):
                        headers = dict(event.headers)
                    elif isinstance(event, events.DataReceived):
                        body += event.data
                    elif isinstance(event, events.StreamEnded):
                        self._answer(http, event.stream_id, headers, body)
                stream.sendall(http.data_to_send())

    def _answer(self, http, stream_id, headers, body):
        sent = json.loads(body)
        fields = {"url": sent["url"], "size": len(body), "collapse_key": headers["apns-collapse-id"]}
        self.pushes.append(Push(**sent["aps"]["alert"], headers=headers, **fields))
        answer = [(":status", str(self.status)), ("apns-id", headers["apns-id"])]
        http.send_headers(stream_id, answer, end_stream=not self.reason)
        if self.reason:
            http.send_data(stream_id, json.dumps({"reason": self.reason}).encode(), end_stream=True)

    def close(self):
        self.shutdown()
        self.server_close()


def new_key():
    from cryptography.hazmat.primitives.asymmetric import ec

    return ec.generate_private_key(ec.SECP256R1())


def pem(key):
    from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

    return key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()).decode()


@pytest.fixture
def loopback_tls(tmp_path, monkeypatch):
    """A server context for 127.0.0.1, whose certificate this test's clients trust."""
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes, serialization

    key, name = new_key(), x509.Name.from_rfc4514_string("CN=loopback")
    valid = datetime(2000, 1, 1, tzinfo=UTC), datetime(2100, 1, 1, tzinfo=UTC)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, *valid)
        .add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]), False)
        .sign(key, hashes.SHA256())
    )
    path = tmp_path / "loopback.pem"
    path.write_text(certificate.public_bytes(serialization.Encoding.PEM).decode() + pem(key))
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(path))
    monkeypatch.setenv("SSL_CERT_FILE", str(path))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(path)
    return context


@pytest.fixture
def reachable_pages(settings):
    """Without such an address, pushes carry no link."""
    settings.FINAGENT_BASE_URL = "http://agent.example"


@pytest.fixture
def ntfy(settings, reachable_pages):
    with Ntfy() as server:
        settings.FINAGENT_NOTIFY_URLS = server.apprise_url
        yield server


@pytest.fixture
def web_push(loopback_tls, reachable_pages):
    from push_notifications.models import WebPushDevice

    from briefings.push.keys import ensure_web_push_keys

    ensure_web_push_keys()
    with WebPushService(loopback_tls) as server:
        server.device = WebPushDevice.objects.create(name="Safari on iPhone", **server.subscription())
        yield server


@pytest.fixture
def fcm(settings, tmp_path, monkeypatch, reachable_pages):
    import firebase_admin
    from cryptography.hazmat.primitives.asymmetric import rsa
    from firebase_admin import messaging
    from push_notifications.models import GCMDevice

    with Firebase() as server:
        account = {
            "type": "service_account",
            "project_id": "finagent",
            "client_email": "sender@finagent.example",
            "private_key": pem(rsa.generate_private_key(65537, 2048)),
            "token_uri": f"{server.url}/token",
            # Outside Google's own domain, google-auth signs its own token and asks Google nothing.
            "universe_domain": "finagent.example",
        }
        settings.FINAGENT_FCM_CREDENTIALS = tmp_path / "account.json"
        settings.FINAGENT_FCM_CREDENTIALS.write_text(json.dumps(account))
        monkeypatch.setattr(messaging._MessagingService, "FCM_URL", f"{server.url}/send")
        monkeypatch.setattr(firebase_admin, "_apps", {})
        server.device = GCMDevice.objects.create(registration_id=TOPIC)
        yield server


@pytest.fixture
def apns(settings, tmp_path, loopback_tls, monkeypatch, reachable_pages):
    from aioapns.connection import APNsProductionClientProtocol
    from push_notifications.models import APNSDevice

    key = tmp_path / "AuthKey.p8"
    key.write_text(pem(new_key()))
    settings.FINAGENT_APNS = {
        "key": str(key),
        "key_id": "KEY",
        "team_id": "TEAM",
        "topic": "example.finagent",
    }
    loopback_tls.set_alpn_protocols(["h2"])
    server = Apple(loopback_tls)
    monkeypatch.setattr(APNsProductionClientProtocol, "APNS_SERVER", "127.0.0.1")
    monkeypatch.setattr(APNsProductionClientProtocol, "APNS_PORT", server.server_address[1])
    server.device = APNSDevice.objects.create(registration_id="ab" * 32)
    yield server
    server.close()
