"""Sends one notification in a child process, which ends at the time limit whatever the server does.

At its own limit Apprise stops waiting, but the thread reads on. A few endless replies would take all its
threads, and no push would leave again. The child runs this file by its path, and imports no other of ours.
"""

import json
import os
import re
import signal
import subprocess
import sys
from typing import Any


def service_at(url: str) -> Any:
    """Returns Apprise's plugin for a URL, or None if it cannot read it."""
    from apprise import Apprise, AppriseAsset

    return Apprise.instantiate(url, asset=AppriseAsset(image_url_mask="", image_url_logo=""))


def notify(url: str, title: str, body: str, link: str, seconds: float) -> str:
    """Returns what went wrong, to follow the service's name, or "" if it was sent."""
    # Not as arguments, which other users can read.
    job = json.dumps([url, title, body, link, seconds, os.getpid()])
    child = subprocess.run([sys.executable, "-P", __file__], input=job, capture_output=True, text=True)
    if child.returncode == -signal.SIGALRM:
        return "did not answer in time"
    return child.stdout if child.returncode == 0 else "could not be sent to"


def _notify(url: str, title: str, body: str, link: str, seconds: float, parent: int) -> str:
    from apprise import Apprise, NotifyFormat

    service = service_at(url)
    if link and service.service_name == "ntfy":
        service.click = service.click or link
    if os.getppid() != parent:  # Nobody is left to note the receipt, so it would be sent again.
        sys.exit(1)
    signal.setitimer(signal.ITIMER_REAL, seconds)  # Which ends the child even if its parent dies now.
    # Declared as text, so that Apprise escapes it for a service that reads Markdown or HTML.
    if result := Apprise(service).notify(body, title, body_format=NotifyFormat.TEXT):
        return ""
    code = re.search(r"error=(\d{3})", " ".join(entry.message for entry in result.logs()))
    return f"refused it (error {code[1]})" if code else "could not be reached, or refused it"


if __name__ == "__main__":
    sys.stdout.write(_notify(*json.load(sys.stdin)))
