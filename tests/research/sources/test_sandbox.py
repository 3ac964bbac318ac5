import os

import pytest

from audit.models import Event
from research.sandbox import Refused, read_file


@pytest.fixture
def inbox(tmp_path):
    (tmp_path / "private").mkdir()
    (tmp_path / "private" / "note.txt").write_text("private")
    (tmp_path / "inbox" / "AAPL").mkdir(parents=True)
    (tmp_path / "inbox" / "AAPL" / "note.txt").write_text("public")
    return tmp_path / "inbox"


def refusal(path, **options):
    with pytest.raises(Refused) as raised:
        read_file(path, **options)
    assert Event.objects.filter(kind="file.refused").last().payload["path"] == str(path)
    return str(raised.value)


def test_an_ordinary_file_is_read_by_any_spelling(inbox, monkeypatch):
    monkeypatch.chdir(inbox)
    assert read_file(inbox / "AAPL/note.txt", within=inbox) == b"public"
    assert read_file("AAPL/note.txt", within=inbox) == b"public"
    assert read_file("../inbox/AAPL/note.txt") == b"public"


def test_a_link_to_a_file_or_through_a_folder_is_refused(inbox):
    (inbox / "link.txt").symlink_to(inbox.parent / "private/note.txt")
    (inbox / "MSFT").symlink_to(inbox.parent / "private")
    assert "symbolic link" in refusal(inbox / "link.txt")
    assert "symbolic link" in refusal(inbox / "MSFT/note.txt", within=inbox)


@pytest.mark.parametrize(("swapped", "target"), [("AAPL/note.txt", "private/note.txt"), ("AAPL", "private")])
def test_a_link_swapped_in_after_the_check_is_refused(inbox, monkeypatch, swapped, target):
    look = os.lstat

    def look_then_swap(name, **options):
        status = look(name, **options)
        if name == (inbox / swapped).name:
            (inbox / swapped).rename(inbox / "moved")
            (inbox / swapped).symlink_to(inbox.parent / target)
        return status

    monkeypatch.setattr(os, "lstat", look_then_swap)
    assert "cannot be opened" in refusal("AAPL/note.txt", within=inbox)


def test_a_path_that_leaves_the_folder_is_refused(inbox):
    assert "outside" in refusal("../private/note.txt", within=inbox)
    assert "outside" in refusal(inbox / "AAPL/../../private/note.txt", within=inbox)
    assert "outside" in refusal(inbox.parent / "private/note.txt", within=inbox)


def test_what_is_not_a_file_is_refused_without_waiting(inbox):
    os.mkfifo(inbox / "pipe.txt")
    assert "pipe" in refusal(inbox / "pipe.txt")
    assert "is a folder" in refusal(inbox / "AAPL")
    assert "does not exist" in refusal(inbox / "absent.txt")


def test_the_size_limit_is_exact_and_stated(inbox):
    assert read_file(inbox / "AAPL/note.txt", max_bytes=6) == b"public"
    assert "larger" in refusal(inbox / "AAPL/note.txt", max_bytes=5)
    os.truncate(inbox / "AAPL/note.txt", 50_000_001)
    assert "limit of 50 MB" in refusal(inbox / "AAPL/note.txt")
