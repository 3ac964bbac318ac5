import shutil
from decimal import Decimal

import pytest

from audit.base.errors import UserError
from audit.budget import spent_today
from audit.pause import pause
from tests.support.exit_status import run_for_status
from tests.support.holdings import hold
from tests.support.loopback import Response
from tests.support.model_server import Answer
from tests.support.off_the_record import run_failing
from tests.support.panel import Panel, in_turn, opinion
from tests.support.redis_server import free_port


def doctor():
    return {each["name"]: f"{each['state']}: {each['detail']}" for each in run_for_status("doctor")["checks"]}


def test_with_nothing_set_up_it_skips_and_fails_nothing():
    found = doctor()

    assert not [result for result in found.values() if result.startswith("failed")]
    assert found["Database"].startswith("ok")
    assert found["SEC"] == found["Yahoo"] == "skipped: FINAGENT_OFFLINE is set."
    assert all(
        found[name].startswith("skipped") for name in ("Models", "Alpaca", "Langfuse", "Phone", "Login")
    )


def test_each_model_is_asked_for_next_to_nothing_and_no_fallback_hides_a_fault(model_server, openai_server):
    model_server.script = lambda asked: Answer(status=401)
    openai_server.script = Panel()

    found = doctor()

    claude = [result for name, result in found.items() if name.startswith("claude")]
    assert len(claude) == 3
    assert all(result.startswith("failed") and "Check ANTHROPIC_API_KEY" in result for result in claude)
    assert [result[:3] for name, result in found.items() if name.startswith("gpt")] == ["ok:"] * 3
    assert len(openai_server.requests) == 3
    assert 0 < spent_today() == openai_server.bill < Decimal("0.01")


def test_each_slot_gets_its_real_request(panel):
    panel.roles["bull"] = in_turn(Answer(tool_calls=[("drill_in", {"query": "revenue"})]), opinion)
    found = doctor()
    assert all(result.startswith("ok") for name, result in found.items() if name.startswith("claude"))
    assert panel.asked["bull"][1].tool_results == ("Nothing found.",)
    assert panel.asked["judge"][0].temperature == 0 and panel.asked["reader"][0].schema


def test_a_local_reader_is_tried_with_the_bounded_lists_that_it_will_get(openai_server, settings):
    settings.FINAGENT_LOCAL_MODELS = ["smol"]
    openai_server.script = panel = Panel()
    assert doctor()["smol"].startswith("ok")
    lists = panel.asked["reader"][0].schema["properties"]
    assert {name for name in lists if "maxItems" in lists[name]} == {"signals", "figures", "events"}


def test_a_model_that_answers_but_not_in_the_schema_fails(model_server):
    found = doctor()
    assert ["cannot be used" in result for name, result in found.items() if name.startswith("claude")] == [
        True
    ] * 3


def test_a_pause_holds_for_the_doctor_too(model_server):
    pause()

    assert doctor()["claude-sonnet-5-5"].startswith("skipped: Model spending is paused")
    assert not model_server.requests


def test_the_sec_and_yahoo(sec_server, yahoo_server):
    sec_server.add_company("AAPL", "Apple Inc.", cik=320193)
    yahoo_server.serve_prices("SPY", [500.0] * 5, "2025-09-02")
    found = doctor()
    assert found["SEC"] == "ok: It listed the filings of Apple Inc."
    assert found["Yahoo"].startswith("ok: It has prices for SPY")

    sec_server.routes["/submissions/CIK0000320193.json"] = Response("", 403)
    yahoo_server.fail(429)
    found = doctor()
    assert found["SEC"].startswith("failed")
    assert "FINAGENT_SEC_CONTACT" in found["SEC"]
    assert found["Yahoo"].startswith("failed: Yahoo is rate limiting")


def test_alpaca(alpaca_server, settings):
    assert doctor()["Alpaca"].startswith("ok")

    settings.ALPACA_SECRET_KEY = "mistyped"
    assert doctor()["Alpaca"].startswith("failed")


def test_a_mended_langfuse_key_shows_at_once(langfuse_server, settings):
    right, settings.LANGFUSE_SECRET_KEY = settings.LANGFUSE_SECRET_KEY, "mistyped"
    assert doctor()["Langfuse"].startswith("failed: Langfuse rejected the keys")

    settings.LANGFUSE_SECRET_KEY = right
    assert doctor()["Langfuse"].startswith("ok")


def test_redis(redis_server, settings):
    settings.REDIS_URL = redis_server.url
    assert doctor()["Redis"].startswith("ok")

    settings.REDIS_URL = f"redis://:hunter2hunter2@127.0.0.1:{free_port()}/0"
    result = doctor()["Redis"]
    assert result.startswith("failed: Redis does not answer")
    assert "hunter2" not in result


def test_the_phone_is_checked_and_not_disturbed(ntfy, settings, home):
    assert doctor()["Phone"].startswith("ok: Set up: ntfy")
    assert not ntfy.requests

    settings.FINAGENT_NOTIFY_URLS += ",nonsense://topic"
    assert doctor()["Phone"].startswith("failed: Apprise cannot read")

    (home / "web_push_key.pem").write_text("ruined")
    assert "web_push_key.pem cannot be read" in doctor()["Phone"]


def test_a_disk_that_is_nearly_full(monkeypatch, home):
    nearly_full = shutil.disk_usage(home)._replace(free=40 * 10**6)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: nearly_full)

    assert doctor()["Disk"].startswith("failed: Only 40 MB free")


def test_a_real_filing_quote_and_news_list_are_read(sec_server, yahoo_server):
    sec_server.add_company("AAPL", "Apple Inc.", cik=320193)
    sec_server.file("AAPL", "8-K", "Item 8.01 Other Events. A plant was opened.", "2026-03-02T09:00")
    yahoo_server.serve_prices("SPY", [500.0] * 5, "2025-09-02")
    yahoo_server.serve_news("SPY", [{"id": "1", "title": "Stocks rise"}])
    found = doctor()
    assert found["SEC filing"] == "ok: It read 43 characters of a Form 8-K of 2026-03-02."
    assert found["SEC feed"].startswith("ok: It has 100 entries")
    assert found["Yahoo quote"].startswith("ok: It quotes SPY at 500")
    assert found["Yahoo news"] == "ok: It has 1 headlines for SPY."

    sec_server.fail("missing", "/Archives/")
    yahoo_server.serve("news", "SPY", {"errors": [{"message": "Refused"}], "data": None})
    found = doctor()
    assert [found[name][:2] for name in ("SEC", "SEC filing", "Yahoo", "Yahoo news")] == ["ok", "fa"] * 2


def test_the_report_names_the_fault_and_nothing_of_the_owners(
    model_server, alpaca_server, owner_account, settings, tmp_path, home
):
    hold("ZQXW", "Zephyr Quay Inc.", quantity=7351)
    model_server.script = lambda asked: Answer(status=401)
    settings.FINAGENT_NOTIFY_URLS = "ntfys://my-private-topic"
    settings.FINAGENT_BASE_URL = "http://my-own-server.example"
    report = tmp_path / "report.txt"

    run_failing("doctor", "--report", report)

    text = report.read_text()
    assert "failed  claude-sonnet-5-5: " in text and "litellm 1." in text
    private = ("ZQXW", "Zephyr", "7351", "my-private", "my-own", str(home), "owner", model_server.key)
    assert [words for words in private if words in text] == []
    with pytest.raises(UserError, match="name a new file"):
        run_failing("doctor", "--report", report)
