"""Fake outside services: the tests' stand-ins, which record requests and fail when the saboteur says."""

import json
import random
import re
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import date, datetime
from datetime import time as time_of_day
from functools import partial

from benchmarks.drill.clock import Clock
from benchmarks.drill.record import UNLOGGED, Filing, Record, Seen
from benchmarks.drill.saboteur import Saboteur
from research.trading_days import last_closed_day
from tests.support.langfuse_server import LangfuseServer
from tests.support.loopback import LoopbackServer, Request, Response
from tests.support.model_protocols import PROTOCOLS, Asked
from tests.support.model_server import Answer, ModelServer, cost_of
from tests.support.panel import opinion, role_of, scores
from tests.support.phones import Ntfy
from tests.support.sec import SecServer
from tests.support.yahoo import YahooServer, trading_days

TICKERS = ("ZAAA", "ZBBB", "ZCCC", "ZDDD", "ZEEE")
RUBBISH = (
    b"\x00\xff\xfe not a reply",
    b"<html><body>Sign in to this network</body></html>",
    b"{}",
    b'{"a": [',
)
LONGEST_HANG = 20
RESULTS = """\
Revenue for the quarter rose #% to $# million, driven by demand for industrial sensors.
Gross margin was #.#%, against #.#% a year earlier.
The company raised its full-year revenue guidance to $#.# billion.
Tariffs added $# million of costs in the quarter."""
# Mostly a pass; some refusals; some borderline, which the reruns decide.
SCORES = (0.9, 0.9, 0.9, 0.9, 0.9, 0.75, 0.65, 0.4)


class Outside:
    saboteur: Saboteur

    def __init__(self, seed: str, clock: Clock, record: Record) -> None:
        self.seed, self.clock, self.record = seed, clock, record
        self.dripping: dict[int, str] = {}
        self.sec, self.yahoo, self.ntfy = SecServer(samples=None), YahooServer(), Ntfy()
        self.models, self.langfuse = ModelServer(self._script, latency=0.05), LangfuseServer()
        self.servers = (self.sec, self.yahoo, self.ntfy, self.models, self.langfuse)
        self.sec.feed.now = clock.now
        self._ciks = {self.sec.add_company(ticker): ticker for ticker in TICKERS}
        self._dice, self._call = random.Random(seed), threading.local()
        self._taken: set[int] = set()
        self._matching = threading.Lock()
        self._intercept("sec", self.sec, self._note_fetch)
        self._intercept("yahoo", self.yahoo, self._note_fetch)
        self._intercept("ntfy", self.ntfy, self._note_push)
        self._intercept("langfuse", self.langfuse, lambda request, manner: None)
        self.models.respond = partial(self._answer_call, self.models.respond)

    @property
    def settings(self) -> dict[str, str]:
        found = {"FINAGENT_NOTIFY_URLS": f"{self.ntfy.apprise_url}&rto=2"}
        found["FINAGENT_BASE_URL"] = "http://agent.example"  # Pushes are told apart by their links.
        for server in (self.sec, self.yahoo, self.models, self.langfuse):
            found |= server.environment
        return found

    def close(self) -> None:
        for server in self.servers:
            server.close()

    def publish(self, morning: datetime, reporting: list[str], filed_on: date) -> None:
        """Publishes past closes, too flat to be news, and results for the `reporting` companies."""
        days = trading_days(last_closed_day(morning), 70)
        for ticker in (*TICKERS, "SPY"):
            self.yahoo.serve_prices(ticker, {day: 100 + day.toordinal() % 2 / 10 for day in days})
        for ticker in reporting:
            self._file_results(ticker, filed_on)

    def _file_results(self, ticker: str, day: date) -> None:
        # Unlike any earlier one, or it would be taken for a copy.
        text = re.sub("#", lambda _: str(self._dice.randint(11, 99)), RESULTS)
        accession = self.sec.file(
            ticker,
            "8-K",
            f"Item 2.02 Results of Operations. The release of {ticker} Inc. of {day} is attached.",
            datetime.combine(day, time_of_day(0, 5)),
            items=["2.02"],
            exhibits={"EX-99.1": f"{ticker} Inc. reports its results on {day}.\n{text}"},
        )
        self.record.filings.append(Filing(ticker, f"story:{accession}", day))

    def _intercept(self, name: str, server: LoopbackServer, note: Callable[[Request, str], None]) -> None:
        respond = server.respond

        def intercepted(request: Request) -> Response:
            manner = self.saboteur.reach(name)
            note(request, manner)
            return self._faulty_response(name, manner, server) if manner else respond(request)

        server.respond = intercepted

    def _faulty_response(self, name: str, manner: str, server: LoopbackServer) -> Response:
        if manner == "hang":
            server.closing.wait(LONGEST_HANG)
            return Response(status=504)
        if manner == "drip":
            return Response(self._drip(name, server))
        return Response(self._dice.choice(RUBBISH)) if manner == "rubbish" else Response({}, int(manner))

    def _drip(self, name: str, server: LoopbackServer) -> Iterator[bytes]:
        """Yields a slow reply for as long as the client stays connected."""
        self.dripping[threading.get_ident()] = name
        try:
            yield from server.drip()
        finally:
            self.dripping.pop(threading.get_ident(), None)

    def _seen(self, subject: str, manner: str, content: object = None) -> Seen:
        last_event = self.saboteur.service.last_event()
        return Seen(subject, self.clock.now(), time.monotonic(), last_event, manner, content)

    def _note_fetch(self, request: Request, manner: str) -> None:
        if listing := re.fullmatch(r"/submissions/CIK(\d+).json", request.path):
            self.record.fetches.append(self._seen(f"filings {self._ciks[int(listing[1])]}", manner))
        elif chart := re.fullmatch(r"/v8/finance/chart/(\w+)", request.path):
            self.record.fetches.append(self._seen(f"prices {chart[1]}", manner))

    def _note_push(self, request: Request, manner: str) -> None:
        """Records a push as shown on the phone, even if its receipt is slow or garbled."""
        # An alarm tells no news, and would pass for a morning note that calls every holding quiet.
        if manner in ("", "drip", "rubbish") and "needs a repair" not in json.loads(request.body)["title"]:
            link, text = request.headers["X-Click"], json.loads(request.body)["message"]
            subject = found[0] if (found := re.search(r"/briefings/\d+/", link)) else self.clock.now().date()
            self.record.shown.append(self._seen(str(subject), manner, text))

    def _answer_call(self, respond: Callable[[Request], Response], request: Request) -> Response:
        asked = PROTOCOLS[request.path].read(json.loads(request.body))
        role = role_of(asked)
        seen = self._seen(self._key_of(asked, role), "")
        stage = role if role in ("reader", "judge") else "persona"
        manner = self.saboteur.reach(stage)
        if manner in ("429", "500"):
            return PROTOCOLS[request.path].error(int(manner), "A fault of the drill's.")
        self._call.key = seen.subject
        response = respond(request)
        cost = cost_of(self._call.asked)
        self.record.billed.append(replace(seen, manner=manner, content=self._call.answer, cost=cost))
        return self._faulty_response(stage, manner, self.models) if manner else response

    def _key_of(self, asked: Asked, role: str) -> str:
        """Returns the key of a logged request with the same text, since no key is sent over the wire.

        The judge's reruns are identical, so no logged request is matched twice.
        """
        query = "SELECT id, payload FROM audit_event WHERE kind = 'model_request' ORDER BY id DESC LIMIT 40"
        with self._matching:
            for event, text in self.saboteur.service.rows(query):
                logged = self.saboteur.service.payload(text)
                parts = (m[part] for m in logged["request"]["messages"] for part in ("shared_prefix", "text"))
                if (
                    event not in self._taken
                    and logged["slot"] == role
                    and all(p in asked.text for p in parts)
                ):
                    self._taken.add(event)
                    return logged["key"]
        return UNLOGGED

    def _script(self, asked: Asked) -> Answer:
        """Returns the model's scripted answer, billed at maximum length so spending nears the cap."""
        role = role_of(asked)
        if role == "judge":
            answer = scores(random.Random(f"{self.seed} {self._call.key}").choice(SCORES))
        else:
            answer = {"signals": []} if role == "reader" else opinion(asked)
        self._call.asked, self._call.answer = asked, answer
        return Answer(answer, output_tokens=asked.max_tokens)
