"""Langfuse on loopback: it keeps every span that it accepts, repeats included, and sums their cost."""

import base64
import json
from datetime import datetime

import pytest

from tests.support.loopback import LoopbackServer, Response

TRACES = "/api/public/otel/v1/traces"
METRICS = "/api/public/v2/metrics"


class LangfuseServer(LoopbackServer):
    def __init__(self):
        super().__init__()
        self.spans = []
        self.spent_elsewhere = 0
        self.outage = None
        """A Response to give to every request."""
        self.routes = {TRACES: self.accept, METRICS: self._total}
        self.environment = {
            "LANGFUSE_PUBLIC_KEY": "pk-lf-test",
            "LANGFUSE_SECRET_KEY": "sk-lf-test-0123456789",
            "LANGFUSE_BASE_URL": self.url,
        }

    def respond(self, request):
        keys = "{LANGFUSE_PUBLIC_KEY}:{LANGFUSE_SECRET_KEY}".format(**self.environment)
        if request.headers["Authorization"] != f"Basic {base64.b64encode(keys.encode()).decode()}":
            return Response({"message": "Invalid credentials"}, 401)
        return self.outage or super().respond(request)

    def accept(self, request):
        for resource in json.loads(request.body)["resourceSpans"]:
            for scope in resource["scopeSpans"]:
                for span in scope["spans"]:
                    self.spans.append(
                        span | {a["key"]: a["value"]["stringValue"] for a in span["attributes"]}
                    )
        return Response({})

    def _total(self, request):
        query = json.loads(request.query["query"])
        start, end = (
            datetime.fromisoformat(query[edge]).timestamp() for edge in ("fromTimestamp", "toTimestamp")
        )
        costs = [
            json.loads(span["langfuse.observation.cost_details"])["total"]
            for span in self.spans
            if start <= int(span["startTimeUnixNano"]) / 1e9 < end
            and all(span[f"langfuse.{rule['column']}"] == rule["value"] for rule in query["filters"])
        ]
        return Response({"data": [{"sum_totalCost": sum(costs) + self.spent_elsewhere}]})


@pytest.fixture
def langfuse_server(settings):
    with LangfuseServer() as server:
        for name, value in server.environment.items():
            setattr(settings, name, value)
        yield server
