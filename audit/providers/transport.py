"""Runs one streamed call under a wall-clock deadline.

An SDK's timeout restarts with every byte, so a dripping reply would outlast it. Calls therefore run on one
background event loop, where they can be cancelled and share connections, while the caller's thread waits.
"""

import asyncio
import os
import threading
import time
from collections.abc import Callable, Coroutine
from concurrent.futures import wait
from functools import cache
from typing import Any

from audit.base import imports
from audit.model_io import ModelRequest
from audit.pricing import PricedModel
from audit.providers.outcomes import Completion, Fault, fault_of, prompt_was_cut, timed_out

Client = Callable[[ModelRequest, PricedModel, float, Callable[[], None]], Coroutine[Any, Any, Completion]]

NO_CALLING_OUT = {
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True",
    "LITELLM_MODE": "PRODUCTION",
    "ANTHROPIC_OPEN_TELEMETRY": "false",
}

_starting = threading.Lock()


def client_for(model: PricedModel) -> Client:
    sdk = "anthropic" if model.provider == "anthropic" else "litellm"
    os.environ.update(NO_CALLING_OUT)
    # Anthropic's SDK would load aiohttp, 7 MB, for an optional transport.
    return imports.load(f"audit.providers.{sdk}_client", without="anthropic._vendor.httpx_aiohttp").complete


@cache
def _event_loop(process_id: int) -> asyncio.AbstractEventLoop:
    """Returns this process's background event loop. Keyed by pid, since a thread does not survive a fork."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="model-calls", daemon=True).start()
    return loop


def send(
    client: Client,
    request: ModelRequest,
    model: PricedModel,
    seconds: float,
    on_first_token: Callable[[], None],
) -> Completion | Fault:
    give_up_at = time.monotonic() + seconds
    began, began_or_ended = threading.Event(), threading.Event()

    def begin() -> None:
        began.set()
        began_or_ended.set()

    with _starting:
        loop = _event_loop(os.getpid())
    future = asyncio.run_coroutine_threadsafe(client(request, model, seconds + 1, begin), loop)
    future.add_done_callback(lambda _: began_or_ended.set())
    try:
        began_or_ended.wait(seconds)
        if began.is_set():
            on_first_token()
        if not wait([future], give_up_at - time.monotonic()).done:
            return timed_out(model, seconds)
        if error := future.exception():
            return fault_of(error, model, began.is_set())
        return prompt_was_cut(request, model, future.result()) or future.result()
    finally:
        future.cancel()
