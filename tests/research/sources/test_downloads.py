import gzip
import socket
import ssl
import subprocess
import tracemalloc

import pytest

from audit.models import Event
from research.downloads import MAX_REDIRECTS, DownloadRefused, Limits, download
from research.errors import SourceError
from tests.support.loopback import LoopbackServer, Response
from tests.support.samples import program

pytestmark = pytest.mark.usefixtures("online")

SMALL = Limits(size=1000, seconds=30)


def redirect(to):
    return Response(status=302, headers={"Location": to})


def refusal(url, **options):
    with pytest.raises(DownloadRefused) as raised:
        download(url, **options)
    assert Event.objects.last().kind == "download.refused"
    return str(raised.value)


def test_redirects_are_followed_and_the_body_unpacked(web_server):
    web_server.routes["/old"] = redirect("/new")
    web_server.routes["/new"] = Response(gzip.compress(b"x" * 1000), headers={"Content-Encoding": "gzip"})
    answer = download(f"{web_server.url}/old", limits=SMALL)
    assert (answer.url, answer.content) == (f"{web_server.url}/new", b"x" * 1000)


def test_a_redirect_loop_ends(web_server):
    web_server.routes["/loop"] = redirect("/loop")
    assert "redirects more than" in refusal(f"{web_server.url}/loop")
    assert len(web_server.requests) == MAX_REDIRECTS + 1


def test_only_http_is_followed_even_after_a_redirect(web_server, tmp_path):
    (tmp_path / "note.txt").write_text("private")
    web_server.routes["/file"] = redirect((tmp_path / "note.txt").as_uri())
    assert "only http and https" in refusal((tmp_path / "note.txt").as_uri())
    assert "only http and https" in refusal(f"{web_server.url}/file")


def test_a_private_address_is_reached_only_if_the_owner_typed_it(web_server, settings):
    settings.FINAGENT_ALLOW_PRIVATE_LINKS = False
    assert "FINAGENT_ALLOW_PRIVATE_LINKS" in refusal(f"http://localhost:{web_server.port}/page")
    assert web_server.requests == []
    with LoopbackServer() as other:
        web_server.routes = {"/page": Response("ok"), "/near": redirect("/page"), "/far": redirect(other.url)}
        assert download(f"{web_server.url}/near", from_owner=True).content == b"ok"
        assert "private address" in refusal(f"{web_server.url}/far", from_owner=True)
        assert other.requests == []


def test_a_name_is_looked_up_once_so_it_cannot_change_after_the_check(web_server, monkeypatch):
    names, look_up = [], socket.getaddrinfo

    def look_up_as_loopback(host, *arguments, **options):
        names.append(host)
        return look_up("127.0.0.1", *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", look_up_as_loopback)
    web_server.routes["/"] = Response("ok")
    download(f"http://localhost:{web_server.port}/")
    assert names.count("localhost") == 1
    assert web_server.requests[0].headers["Host"] == f"localhost:{web_server.port}"


@pytest.mark.parametrize("body", [b"x" * 1001, iter([b"x" * 600] * 2)], ids=["declared", "undeclared"])
def test_a_body_over_the_limit_is_refused(web_server, body):
    web_server.routes["/"] = Response(body)
    assert "larger than the limit" in refusal(web_server.url, limits=SMALL)


def test_the_size_limit_holds_after_decompression(web_server):
    packed = gzip.compress(gzip.compress(bytes(40_000_000), 1))
    web_server.routes = {"/": Response(packed, headers={"Content-Encoding": "gzip, gzip"}), "/ok": Response()}
    download(f"{web_server.url}/ok")  # So that imports are not measured.
    tracemalloc.start()
    message = refusal(web_server.url, limits=Limits(size=100_000, seconds=30))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert "limit of 0.1 MB" in message
    assert peak < 10_000_000


@pytest.mark.parametrize("drips", [True, False])
def test_the_time_limit_is_a_deadline(web_server, drips):
    def drip():
        while not web_server.closing.wait(0.02):
            yield b"x"

    web_server.routes["/"] = lambda request: Response(drip() if drips else [web_server.closing.wait()])
    with pytest.raises(SourceError, match=r"longer than 0\.3 s"):
        download(web_server.url, limits=Limits(size=10**6, seconds=0.3))


def test_a_body_that_ends_early_is_not_taken_for_whole(web_server):
    web_server.routes["/"] = Response(b"half", headers={"Content-Length": 8})
    with pytest.raises(SourceError, match="broken"):
        download(web_server.url)


def test_a_failure_names_its_cause_but_no_password_or_token(web_server):
    with pytest.raises(SourceError, match="HTTP 404") as raised:
        download(f"http://me:hush@127.0.0.1:{web_server.port}/feed?token=hush")
    assert web_server.requests[0].headers["Authorization"] == "Basic bWU6aHVzaA=="
    assert "hush" not in f"{raised.value}{Event.objects.last().payload}"


def test_offline_nothing_is_fetched(web_server, settings):
    settings.FINAGENT_OFFLINE = True
    with pytest.raises(SourceError, match="FINAGENT_OFFLINE"):
        download(web_server.url)
    assert web_server.requests == []


def test_a_certificate_must_be_trusted_and_match_the_name(tmp_path, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    options = "req -x509 -newkey ed25519 -nodes -subj /CN=localhost -addext subjectAltName=DNS:localhost"
    command = [program("openssl"), *options.split(), "-keyout", key, "-out", certificate]
    subprocess.run(command, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    with LoopbackServer(tls) as server:
        server.routes["/"] = Response("ok")
        with pytest.raises(SourceError, match="certificate"):
            download(f"https://localhost:{server.port}/")
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(certificate))
        assert download(f"https://localhost:{server.port}/").content == b"ok"
        with pytest.raises(SourceError, match="certificate"):
            download(server.url)
