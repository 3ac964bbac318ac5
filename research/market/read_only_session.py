"""The transport given to Alpaca's SDK. Whatever the SDK is asked to do, only a GET leaves the machine."""

import time
from typing import Any

import requests
import urllib3

from audit.base.errors import UserError
from audit.log import record

MAX_REQUESTS = 20
MAX_REPLY_BYTES = 20_000_000


class ReadOnlySession(requests.Session):
    def __init__(self, timeout: float) -> None:
        super().__init__()
        self.timeout = timeout
        self.sent = 0

    def send(self, request: requests.PreparedRequest, **options: Any) -> requests.Response:
        if request.method != "GET":
            record("broker.refused", method=request.method, url=request.url)
            raise UserError(f"A {request.method} request to the broker was refused: this program only reads.")
        self.sent += 1
        if self.sent > MAX_REQUESTS:
            raise ValueError("the pages never end")
        deadline = time.monotonic() + self.timeout
        options.update(timeout=self.timeout, stream=True)
        with super().send(request, **options) as response:
            if 300 <= response.status_code < 400:
                raise ValueError("a redirect is not followed")
            response._content = _body(response, deadline)
        return response


def _body(response: requests.Response, deadline: float) -> bytes:
    """Reads the reply's body by a deadline, since a socket's timeout restarts with each byte."""
    body = bytearray()
    try:
        while chunk := response.raw.read1(65536, decode_content=True):
            body += chunk
            if time.monotonic() > deadline:
                raise requests.Timeout
            if len(body) > MAX_REPLY_BYTES:
                raise ValueError("the reply is too large")
    except urllib3.exceptions.TimeoutError as error:
        raise requests.Timeout from error
    except urllib3.exceptions.HTTPError as error:
        raise requests.ConnectionError from error
    return bytes(body)
