import json
import socket
import subprocess

from tests.support.commands import command_line, environment, run_process
from tests.support.pages import log_in
from tests.support.redis_server import free_port, wait_until


def test_the_demo_serves_its_pages_with_the_login_that_it_prints(chromium):
    port = free_port()
    command = command_line("demo", "--serve", "--port", port, "--json")
    with subprocess.Popen(command, env=environment(), stdout=subprocess.PIPE) as demo:
        try:
            login = json.loads(demo.stdout.readline())
            wait_until(lambda: listens(port))
            page = chromium.new_page()
            page.goto(f"{login['url']}/portfolio/")
            log_in(page, login["name"], login["password"])
            assert page.locator(".legend").inner_text().count("%") == 2
            page.get_by_role("link", name="Today").click()
            assert page.locator(".call").first.inner_text() == "Strong bearish"
            assert "is taken" in run_process("demo", "--serve", "--port", port).stderr
        finally:
            demo.terminate()


def listens(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0
