from datetime import date, datetime

import pytest

from audit.base.days import NEW_YORK
from audit.base.errors import UserError
from research.models import Company, Document, LastFetch, Manager, PriceBar, Signal
from research.ownership.position_changes import changes, is_large
from research.ownership.positions import Position
from research.sec.managers import refresh_manager
from tests.research.sec.forms import cover, holding, table
from tests.support.commands import run_json, run_process, run_text

APPLE, MICROSOFT, SPY = "037833100", "594918104", "78462F103"
BALLAST = holding("999999999", 1_000_000, 100_000_000)


class Fund:
    def __init__(self, server):
        self.server, self.cik = server, server.add_company(None, "Example Capital")

    def file(self, period, accepted, *rows, amendment=""):
        form, files = "13F-HR/A" if amendment else "13F-HR", {"INFORMATION TABLE": rows[0]}
        if isinstance(rows[0], str):
            files = {"INFORMATION TABLE": table(*rows)}
        return self.server.file(self.cik, form, cover(amendment), accepted, period=period, exhibits=files)

    def poll(self):
        LastFetch.objects.all().delete()
        return refresh_manager(Manager.objects.get_or_create(cik=self.cik)[0])


@pytest.fixture
def fund(sec_server):
    Company.objects.bulk_create([Company(ticker="AAPL"), Company(ticker="MSFT")])
    return Fund(sec_server)


def signals(accession):
    return {
        signal.company.ticker: signal for signal in Signal.objects.filter(document__external_id=accession)
    }


def stock(shares, price, cusip="123456789", ticker="ZZZT"):
    return Position(cusip, "ZED TOOLS", "COM", "shares", shares, round(shares * price), ticker)


def test_real_quarters_in_different_units_give_the_real_changes(fund, samples):
    Company.objects.bulk_create([Company(ticker="TSM"), Company(ticker="KO"), Company(ticker="NU")])
    folder = samples / "sec/13f"
    fund.file("2022-09-30", "2022-11-14 16:00", (folder / "berkshire_2022Q3_infotable.xml").read_bytes())
    latest = fund.file(
        "2022-12-31", "2023-02-14 16:00", (folder / "berkshire_2022Q4_infotable.xml").read_bytes()
    )
    assert fund.poll() is None
    found = signals(latest)
    assert "trimmed its position by 86.2%, from 60,060,880 to 8,292,724 shares" in found["TSM"].quote
    assert "added to its position by under 0.1%, from 894,802,319 to 895,136,175" in found["AAPL"].quote
    assert "unchanged: 400,000,000 shares" in found["KO"].quote
    assert {ticker: (s.material, s.direction) for ticker, s in found.items()} == {
        "TSM": (True, -1),
        "AAPL": (False, 1),
        "KO": (False, 0),
        "NU": (False, 0),  # The earlier report mistypes its CUSIP.
    }
    assert found["TSM"].document.published_at == datetime(2023, 2, 14, 16, tzinfo=NEW_YORK)


def test_new_and_exited_positions_are_material_but_not_in_a_fund_or_an_option(fund):
    Company.objects.create(ticker="SPY", is_fund=True)
    first = fund.file("2025-03-31", "2025-05-15 16:00", BALLAST, holding(APPLE, 10_000, 2_000_000))
    rows = holding(MICROSOFT, 10_000, 5_000_000), holding(SPY, 10_000, 6_000_000)
    put = holding(MICROSOFT, 90_000, 45_000_000, option="Put")
    second = fund.file("2025-06-30", "2025-08-14 16:00", BALLAST, *rows, put)
    fund.poll()
    material = Signal.objects.filter(material=True, document__external_id=second).order_by("start")
    assert [(s.company.ticker, s.direction) for s in material] == [("MSFT", 1), ("AAPL", -1)]
    assert "opened a new position: 10,000 shares" in material[0].quote
    assert "exited its position" in material[1].quote
    # With no quarter before it, a report shows what is held and claims no purchase.
    assert ("held 10,000 shares" in signals(first)["AAPL"].quote) and not signals(first)["AAPL"].material


def test_a_quiet_poll_is_one_request_and_serves_a_holding_added_since(fund):
    report = fund.file("2025-06-30", "2025-08-14 16:00", BALLAST, holding("084670702", 10, 5_000))
    fund.poll()
    Company.objects.create(ticker="BRK.B")
    fund.server.requests.clear()
    fund.poll()
    assert (len(fund.server.requests), Document.objects.count(), list(signals(report))) == (1, 1, ["BRK.B"])


def test_amendments_tell_only_what_they_alter_and_count_in_the_next_quarter(fund):
    apple, microsoft = holding(APPLE, 20_001, 4_000_200), holding(MICROSOFT, 10_000, 5_000_000)
    fund.file("2024-12-31", "2025-02-14 16:00", BALLAST)
    fund.file("2025-03-31", "2025-05-15 16:00", BALLAST, holding(APPLE, 20_000, 4_000_000))
    restated = fund.file("2025-03-31", "2025-05-20 16:00", BALLAST, apple, amendment="RESTATEMENT")
    revealed = fund.file("2025-03-31", "2025-08-14 15:00", microsoft, amendment="NEW HOLDINGS")
    resent = fund.file("2025-03-31", "2025-08-14 15:30", BALLAST, apple, microsoft, amendment="NEW HOLDINGS")
    following = fund.file("2025-06-30", "2025-08-14 16:00", BALLAST, apple, microsoft)
    fund.poll()
    assert [(t, s.material) for t, s in signals(restated).items()] == [("AAPL", False)]
    assert [(t, s.material) for t, s in signals(revealed).items()] == [("MSFT", True)]
    assert not signals(resent)
    assert ["unchanged" in signal.quote for signal in signals(following).values()] == [True, True]


def test_stored_prices_tell_a_split_from_a_purchase(fund):
    apple = Company.objects.get(ticker="AAPL")
    for day, close in ((date(2025, 3, 31), 100), (date(2025, 6, 30), 110)):
        PriceBar.objects.create(company=apple, date=day, close=close, source="test")
    fund.file("2025-03-31", "2025-05-15 16:00", BALLAST, holding(APPLE, 10_000, 4_000_000))
    latest = fund.file("2025-06-30", "2025-08-14 16:00", BALLAST, holding(APPLE, 36_000, 3_960_000))
    fund.poll()
    signal = signals(latest)["AAPL"]
    assert "trimmed its position by 10.0%, from 40,000 to 36,000" in signal.quote
    assert "4-for-1 split" in signal.quote
    assert not signal.material


@pytest.mark.parametrize(
    ("after", "true_return", "traded", "large"),
    [
        (stock(10_000, 11), None, 0, False),
        (stock(100, 900, cusip="123456888", ticker=""), None, 0, False),
        (stock(2_000, 105), None, 1_000, True),
        (stock(2_000, 50), 0.5, 1_000, True),
        (stock(9_000, 11), None, 8_000, False),
    ],
    ids=["split", "reverse split, new CUSIP", "doubled", "doubled as it halved", "cannot tell"],
)
def test_a_split_is_not_a_trade(after, true_return, traded, large):
    (change,) = changes([stock(1_000, 100)], [after], lambda ticker: true_return)
    assert (change.traded, is_large(change, 1_000_000)) == (traded, large)


@pytest.mark.parametrize(
    ("shares", "portfolio", "large"), [(750, 5_000_000, True), (751, 1_000, False), (750, 5_000_200, False)]
)
def test_a_large_change_is_a_quarter_of_the_position_and_half_a_percent_of_the_whole(
    shares, portfolio, large
):
    (change,) = changes([stock(1_000, 100)], [stock(shares, 100)], lambda ticker: None)
    assert is_large(change, portfolio) == large


def test_changes_wait_for_a_missing_quarter_and_the_error_is_shown(fund):
    earlier = fund.file("2025-03-31", "2025-05-15 16:00", BALLAST, holding(APPLE, 10_000, 2_000_000))
    latest = fund.file("2025-06-30", "2025-08-14 16:00", BALLAST)
    fund.server.fail("missing", earlier)
    assert fund.poll() is not None
    assert "13F-HR of 2025-05-15 could not be fetched" in run_json("managers", "list")[0]["last_error"]
    assert not Document.objects.exists()
    fund.server.recover()
    assert fund.poll() is None
    (row,) = run_json("managers", "list")
    assert row["last_success"] and not row["last_error"]
    assert "exited" in signals(latest)["AAPL"].quote


def test_managers_are_added_checked_and_removed(fund):
    for typed, words in ((fund.cik, "files no 13F"), (5, "no list of filings"), ("Some Fund", "not a CIK")):
        with pytest.raises(UserError, match=words):
            run_json("managers", "add", typed)
    fund.file("2025-06-30", "2025-08-14 16:00", BALLAST)
    for _ in range(2):
        assert run_json("managers", "add", f"{fund.cik:010d}")["name"] == "Example Capital"
    assert run_text("managers", "list").count("Example Capital") == 1
    run_json("managers", "remove", "example capital")
    assert run_json("managers", "list") == []


def test_as_a_process_it_is_silent_and_writes_only_in_its_home(fund, tmp_path):
    fund.file("2025-06-30", "2025-08-14 16:00", BALLAST)
    done = run_process("managers", "add", fund.cik, HOME=str(tmp_path), **fund.server.environment)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.splitlines() == ["Following Example Capital. `finagent research` fetches its 13F."]
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("shares", "value"), [(15_000_000, 15_000_000), (15_000_000, 100_000)], ids=["repeated", "swapped"]
)
def test_a_value_in_the_column_for_shares_is_no_trade(fund, shares, value):
    fund.file("2025-03-31", "2025-05-15 16:00", BALLAST, holding(APPLE, 100_000, 15_000_000))
    latest = fund.file("2025-06-30", "2025-08-14 16:00", BALLAST, holding(APPLE, shares, value))
    assert fund.poll() is None
    signal = signals(latest)["AAPL"]
    assert "the share counts as filed are unreliable" in signal.quote
    assert (signal.material, signal.direction) == (False, 0)
