"""Nothing in our source can place an order or change the brokerage account.

Importing any part of alpaca-py loads its order classes, so the ban can only be on what our own code names.
"""

import ast
import re
from importlib.metadata import distribution

import pytest

from tests.support.samples import ROOT

CHANGING_METHODS = {
    "submit_order",
    "replace_order_by_id",
    "cancel_orders",
    "cancel_order_by_id",
    "close_all_positions",
    "close_position",
    "exercise_options_position",
    "set_account_configurations",
    "create_watchlist",
    "update_watchlist_by_id",
    "add_asset_to_watchlist_by_id",
    "delete_watchlist_by_id",
    "remove_asset_from_watchlist_by_id",
}
CHANGING_REQUESTS = {
    "OrderRequest",
    "MarketOrderRequest",
    "LimitOrderRequest",
    "StopOrderRequest",
    "StopLimitOrderRequest",
    "TrailingStopOrderRequest",
    "ReplaceOrderRequest",
    "OptionLegRequest",
    "TakeProfitRequest",
    "StopLossRequest",
    "ClosePositionRequest",
    "CreateWatchlistRequest",
    "UpdateWatchlistRequest",
}
BANNED_EVERYWHERE = re.compile(
    rf"\b({'|'.join(CHANGING_METHODS | CHANGING_REQUESTS)}|BrokerClient|\w+_for_account(_by_id)?)\b"
    r"|\balpaca\.broker\b|\balpaca_trade_api\b|\balpaca\b.*\*$|/v2/orders"
)
WRITING_VERBS = {"post", "put", "patch", "delete"}
RAW_REQUESTS = WRITING_VERBS | {"_request", "_one_request"}
LOOK_UPS = {"getattr", "__getattribute__", "attrgetter", "methodcaller", "import_module", "__import__"}


def constant_text(node):
    """The string that an expression spells out, however it is split."""
    match node:
        case ast.Constant(value=str(text)):
            return text
        case ast.FormattedValue(value=value):
            return constant_text(value)
        case ast.BinOp(left=left, op=ast.Add(), right=right):
            parts = [constant_text(left), constant_text(right)]
        case ast.JoinedStr(values=values):
            parts = [constant_text(value) for value in values]
        case _:
            return None
    return None if None in parts else "".join(parts)


def names_in(node):
    match node:
        case ast.Import(names=aliases):
            return [alias.name for alias in aliases]
        case ast.ImportFrom(module=module, names=aliases):
            return [f"{module}.{alias.name}" for alias in aliases]
        case ast.Attribute(value=ast.Name(id="alpaca"), attr=name):
            return [f"alpaca.{name}"]
        case ast.Attribute(attr=name) | ast.Name(id=name):
            return [name]
    return [text] if (text := constant_text(node)) else []


def look_up_argument(node):
    if isinstance(node, ast.Call) and node.args and set(names_in(node.func)) & LOOK_UPS:
        if names_in(node.func) != ["getattr"]:
            return node.args[0]
        return None if names_in(node.args[0]) == ["settings"] else node.args[1]
    return None


def imports_alpaca(tree):
    imports = [
        n if isinstance(n, ast.Import | ast.ImportFrom) else look_up_argument(n) for n in ast.walk(tree)
    ]
    return any(name.split(".")[0] == "alpaca" for node in imports for name in names_in(node))


def violations(source):
    tree = ast.parse(source)
    near_the_sdk = imports_alpaca(tree)
    found = []
    for node in ast.walk(tree):
        for name in names_in(node):
            if BANNED_EVERYWHERE.search(name) or (near_the_sdk and name.lower() in RAW_REQUESTS):
                found.append(f"line {node.lineno}: {name}")
        if near_the_sdk and (argument := look_up_argument(node)) and constant_text(argument) is None:
            found.append(f"line {node.lineno}: a name computed at run time")
    return found


def test_our_source_cannot_trade():
    packages = [path.parent for path in ROOT.glob("*/*.py") if path.parent.name != "tests"]
    files = {*ROOT.glob("*.py"), *(path for package in set(packages) for path in package.rglob("*.py"))}
    assert {ROOT / "manage.py", ROOT / "audit/providers/transport.py"} <= files
    assert {path: found for path in files if (found := violations(path.read_bytes()))} == {}


@pytest.mark.parametrize(
    "planted",
    [
        "client.submit_order(order)",
        "sell = self.client.close_all_positions",
        "from alpaca.trading.requests import MarketOrderRequest as Question",
        "import alpaca.trading.requests as r\nr.LimitOrderRequest()",
        "from alpaca.trading.requests import *",
        "import alpaca.broker.client",
        "from alpaca import broker",
        "import alpaca\nalpaca.broker",
        "importlib.import_module('alpaca.broker')",
        "import alpaca_trade_api",
        "client.submit_order_for_account(account, order)",
        "getattr(client, 'cancel_orders')()",
        "getattr(client, 'submit_' + 'order')()",
        "getattr(client, f\"close_{'position'}\")()",
        "action = 'replace_order_by_id'\ngetattr(client, action)()",
        "operator.methodcaller('exercise_options_position')(client)",
        "requests.post(f'{url}/v2/orders')",
        "def read():\n    from alpaca.trading import TradingClient\n    TradingClient().post('/orders')",
        "import alpaca\nclient.delete('/positions')",
        "import alpaca\nclient._request(verb, '/orders')",
        "import alpaca\nsession.request('PATCH', url)",
        "import alpaca\ngetattr(client, name)()",
        "sdk = importlib.import_module('alpaca.trading')\nsdk.TradingClient().put('/watchlists')",
    ],
)
def test_a_planted_way_to_trade_is_caught(planted):
    assert violations(planted)


@pytest.mark.parametrize(
    "innocent",
    [
        "from alpaca.trading.client import TradingClient\nTradingClient().get_all_positions()",
        "from alpaca.trading.requests import GetOrdersRequest",
        "from research.portfolio import alpaca\nHolding.objects.all().delete()",
        "requests.post(ping_url)\ngetattr(parser, name)",
        "import alpaca\ngetattr(settings, name)",
    ],
)
def test_reading_is_allowed(innocent):
    assert violations(innocent) == []


def sdk_classes(path):
    tree = ast.parse(distribution("alpaca-py").locate_file(path).read_bytes())
    return {node.name: node for node in tree.body if isinstance(node, ast.ClassDef)}


def test_the_lists_match_the_installed_sdk():
    methods = sdk_classes("alpaca/trading/client.py")["TradingClient"].body
    writing = {
        method.name
        for method in methods
        for node in ast.walk(method)
        if isinstance(node, ast.Attribute) and node.attr in RAW_REQUESTS
    }
    assert writing == CHANGING_METHODS

    requests = {name for name in sdk_classes("alpaca/trading/requests.py") if name.endswith("Request")}
    assert {name for name in requests if not name.startswith("Get")} == CHANGING_REQUESTS

    raw = sdk_classes("alpaca/common/rest.py")["RESTClient"].body
    assert {method.name for method in raw if isinstance(method, ast.FunctionDef)} >= RAW_REQUESTS
