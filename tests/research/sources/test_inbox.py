import os
import time

import pytest

from research.models import Company, Document, InboxFile
from research.sources import inbox
from tests.research.sources.publishing import poll


@pytest.fixture
def drop(monkeypatch):
    monkeypatch.setattr(inbox, "SETTLE_SECONDS", 0)

    def drop(name, content=None):
        path = inbox.folder() / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if content is not None else f"Demand is firm, says note {name!r}.".encode())
        return path

    return drop


def test_a_file_is_taken_once_and_left_where_it_is(drop):
    path = drop("note.txt")
    assert poll(inbox).errors == poll(inbox).errors == ()
    assert Document.objects.count() == 1
    path.write_text("A second thought: demand is soft.")
    poll(inbox)
    assert Document.objects.count() == 2
    assert path.exists()


@pytest.mark.parametrize(
    ("name", "ticker"),
    [
        ("AAPL/note.txt", "AAPL"),
        ("aapl/2025/note.txt", "AAPL"),
        ("aapl-note.txt", "AAPL"),
        ("AAPL note.txt", "AAPL"),
        ("BRK-B_letter.txt", "BRK.B"),
        ("BRK.B letter.txt", "BRK.B"),
        ("A_note.txt", "A"),
        ("ULTA/note.txt", "ULTA"),
        ("A note.txt", None),
        ("all-hands.txt", None),
        ("saved/note.txt", None),
    ],
)
def test_a_folder_or_prefix_names_the_company(drop, name, ticker):
    Company.objects.bulk_create(Company(ticker=known) for known in ("AAPL", "BRK.B", "A", "ALL"))
    drop(name, b"Demand is firm.")
    poll(inbox)
    assert Document.objects.values_list("companies__ticker", flat=True).get() == ticker


def test_refused_files_are_reported_once_kept_and_stop_nothing(drop, tmp_path):
    (tmp_path / "private.txt").write_text("Private words.")
    drop("good.txt"), drop("broken.pdf", b"%PDF-1.7 and no more")
    (inbox.folder() / "link.txt").symlink_to(tmp_path / "private.txt")
    (inbox.folder() / "linked").symlink_to(tmp_path)
    os.mkfifo(inbox.folder() / "pipe.txt")

    errors = poll(inbox).errors
    causes = ["broken.pdf seems damaged", "symbolic link", "symbolic link", "pipe"]
    assert all(cause in error for cause, error in zip(causes, errors, strict=True))
    assert poll(inbox).errors == ()
    assert InboxFile.objects.exclude(error="").count() == 4
    assert len(list(inbox.folder().iterdir())) == 5
    assert "good.txt" in Document.objects.get().text


def test_a_file_still_being_written_is_left_for_later(drop, monkeypatch):
    path = drop("growing.txt", b"The first half")
    drop("download.pdf.crdownload"), drop(".hidden.txt")
    monkeypatch.setattr(inbox, "SETTLE_SECONDS", 3600)
    monkeypatch.setattr(time, "sleep", lambda seconds: path.write_text("The first half, and the second."))
    assert "still being written" in poll(inbox).notes[0]
    assert not Document.objects.exists()
    monkeypatch.setattr(inbox, "SETTLE_SECONDS", 0)
    poll(inbox)
    assert Document.objects.get().text == "The first half, and the second."


def test_a_name_in_another_encoding_is_no_obstacle(drop):
    drop(os.fsdecode(b"r\xe9sum\xe9.txt"), b"Demand is firm.")
    assert poll(inbox).errors == ()
    assert Document.objects.count() == 1
