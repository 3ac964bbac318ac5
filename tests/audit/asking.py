from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from uuid import uuid4

from django.db import connection
from django.utils import timezone

from audit import gateway
from audit.model_io import Message, ModelRequest


def request_for(slot="reader", text="Hello", *, seconds=120, prefix="", **changes):
    gateway.warm_up([slot])
    fields = {
        "key": uuid4().hex,
        "slot": slot,
        "system": "You are an analyst.",
        "messages": (Message("user", text, shared_prefix=prefix),),
        "max_tokens": 200,
        "deadline": timezone.now() + timedelta(seconds=seconds),
    }
    return ModelRequest(**fields | changes)


def ask(*arguments, **changes):
    return gateway.call(request_for(*arguments, **changes))


def in_background(request):
    def call():
        try:
            return gateway.call(request)
        finally:
            connection.close()

    pool = ThreadPoolExecutor(1)
    future = pool.submit(call)
    pool.shutdown(wait=False)
    return future


def at_once(requests):
    return [future.result() for future in [in_background(request) for request in requests]]
