"""A stand-in for Alpaca's paper and data services, reached through the real alpaca-py."""

import json

import pytest

from tests.support.loopback import LoopbackServer, Response

KEY, SECRET = "PKTEST0000000000", "paper-secret-for-tests"


class AlpacaServer(LoopbackServer):
    """Starts with the recorded account and positions, no bars or options, and the documented news story."""

    def __init__(self, folder):
        super().__init__()
        self.folder = folder
        self.positions = self.sample("recorded/positions")
        self.routes = {
            "/v2/account": Response(self.sample("recorded/account")),
            "/v2/positions": lambda request: Response(self.positions),
            "/v2/stocks/bars": Response({"bars": {}, "next_page_token": None}),
            "/v2/options/contracts": Response({"option_contracts": [], "next_page_token": None}),
            "/v1beta1/news": Response(self.sample("doc_examples/news") | {"next_page_token": None}),
        }
        self.environment = {
            "ALPACA_API_KEY": KEY,
            "ALPACA_SECRET_KEY": SECRET,
            "ALPACA_BASE_URL": self.url,
            "ALPACA_DATA_URL": self.url,
        }

    def sample(self, name):
        return json.loads((self.folder / f"{name}.json").read_text())

    def hold(self, symbol, quantity, price="100", **fields):
        """Adds a position, or replaces that symbol's."""
        changes = {"symbol": symbol, "qty": str(quantity), "current_price": str(price), **fields}
        others = [position for position in self.positions if position["symbol"] != symbol]
        self.positions = [*others, self.sample("doc_examples/position") | changes]

    def serve_bars(self, symbol, closes):
        """`closes` maps days to closes."""
        bars = [{"t": f"{day}T05:00:00Z", "o": close, "c": close, "v": 1000} for day, close in closes.items()]
        self.routes["/v2/stocks/bars"] = Response({"bars": {symbol: bars}, "next_page_token": None})

    def respond(self, request):
        if (request.headers["APCA-API-KEY-ID"], request.headers["APCA-API-SECRET-KEY"]) != (KEY, SECRET):
            return Response(self.sample("recorded/error_401"), 401)
        return super().respond(request)


@pytest.fixture
def alpaca_server(samples, settings):
    with AlpacaServer(samples / "alpaca") as server:
        for name, value in server.environment.items():
            setattr(settings, name, value)
        settings.FINAGENT_OFFLINE = False
        yield server
