from datetime import timedelta

import pytest
import time_machine
from django.core.management import CommandError

from audit.base.errors import UserError
from audit.models import Event
from research.documents.evidence import signal_findings
from research.models import Company, Document, Signal
from tests.research.documents.conftest import MORNING, hold, on
from tests.support.commands import run_json, run_text
from tests.support.model_server import Answer

NEWS = "The CFO resigned. No change to guidance."


@pytest.fixture
def note(tmp_path):
    path = tmp_path / "note.txt"
    path.write_text(NEWS)
    return path


def visible(as_of):
    return bool(signal_findings(Company.objects.get(ticker="ACME"), as_of).facts)


def test_a_file_is_stored_and_read_and_twice_changes_nothing(note):
    [first] = run_json("ingest", note, "--ticker", "acme", "--published", "2025-08-29")
    events = Event.objects.count()
    [second] = run_json("ingest", note, "--ticker", "acme", "--published", "2025-08-29")

    assert (first["characters"], first["signals"], first["new"]) == (len(NEWS), 1, True)
    assert second == first | {"new": False}
    assert Event.objects.count() == events
    [signal] = run_json("signals", "acme")
    assert (signal["type"], signal["quote"], signal["document"]) == ("fact", NEWS, first["id"])
    assert "The CFO resigned." in run_text("signals", "acme")


def test_a_bare_date_is_visible_from_the_end_of_that_day(note):
    run_json("ingest", note, "--ticker", "ACME", "--published", "2025-09-01")

    assert not visible(on(9, 1))
    assert visible(MORNING)


def test_todays_date_is_visible_now_and_a_future_one_is_refused(note):
    with time_machine.travel(MORNING, tick=False):
        with pytest.raises(CommandError, match="in the future"):
            run_json("ingest", note, "--published", "2025-09-04")
        run_json("ingest", note, "--ticker", "ACME", "--published", "2025-09-02")

    assert visible(MORNING)
    assert not visible(MORNING - timedelta(minutes=1))


def test_the_date_comes_from_the_option_then_the_document_then_the_name(tmp_path):
    dated, undated = tmp_path / "a_2025-03-04.md", tmp_path / "b_2025-03-04.md"
    dated.write_text("# Notes\nDate: 2025-02-03\nSales were flat.")
    undated.write_text("Sales were flat again.")

    assert [row["published"] for row in run_json("ingest", tmp_path)] == ["2025-02-03", "2025-03-04"]
    assert run_json("ingest", dated, "--published", "2025-01-02")[0]["published"] == "2025-01-02"


@pytest.mark.parametrize(
    ("content", "cause"), [(b"", "is empty"), (bytes(range(256)) * 9, "is binary"), (None, "does not exist")]
)
def test_one_bad_file_stores_nothing(note, content, cause):
    bad = note.with_name("bad.txt")
    if content is not None:
        bad.write_bytes(content)

    with pytest.raises(UserError, match=f"bad.txt {cause}"):
        run_json("ingest", note, bad, "--ticker", "ACME")

    assert not Document.objects.exists()
    assert not Company.objects.exists()


def test_a_folders_hidden_files_are_passed_over(note):
    note.with_name(".DS_Store").write_bytes(bytes(100))

    assert len(run_json("ingest", note.parent)) == 1


def test_a_filing_names_a_bare_company_and_brings_its_release_along(samples):
    hold("AAPL")

    rows = run_json(
        "ingest", samples / "sec/8k/AAPL_EX-99.1_2025-07-31.html", samples / "sec/8k/AAPL_8-K_2026-02-24.html"
    )

    assert [row["tickers"] for row in rows] == [["AAPL"], ["AAPL"]]
    assert Company.objects.values_list("name", "cik").get() == ("Apple Inc.", 320193)


def test_another_companys_filing_is_refused(samples):
    hold("NVDA", "NVIDIA CORP", cik=1045810)

    with pytest.raises(UserError, match="is from Apple Inc"):
        run_json("ingest", samples / "sec/8k/AAPL_8-K_2026-02-24.html", "--ticker", "NVDA")


def test_a_company_added_later_gains_the_documents_that_name_it(note):
    note.write_text("Acme Robotics cut its full-year guidance.")
    assert run_json("ingest", note)[0]["tickers"] == []

    assert hold("ACME", "Acme Robotics Inc.").documents.count() == 1
    assert hold("BOLT", "Bolt Robotics Inc.").documents.count() == 0


def test_it_is_stored_and_said_so_when_no_model_answers(note, model_server):
    model_server.script = lambda asked: Answer(status=500)

    assert "so far read by the rules only" in run_text("ingest", note, "--ticker", "ACME")
    assert Signal.objects.get().reader == "rules"
