"""What code keeps of an event that a model proposes, and how it is then worded."""

import re
from datetime import date
from decimal import Decimal

import pytest

from research.events.event import Event
from research.events.kinds import FORMS, GUESSES, ITEMS, KINDS, TERMS, pattern
from research.events.notes import EventNote
from research.events.verification import Excerpt, verified
from research.events.wording import clause, quoted, term_words

SIGNED = "Acme agreed to be acquired by Bolt Holdings."


def read(text, kind="takeover", stage="agreed", *, dates=(), side="neither", **terms):
    """Each term is quoted by the last sentence that has its value, or else by the last of all."""
    said = re.split(r"(?<=[a-z\d]\.) (?=[A-Z])", text)

    def row(name, value, status="set"):
        quote = next((sentence for sentence in reversed(said) if value in sentence), said[-1])
        return {"name": name, "value": value, "quote": quote, "status": status}

    note = {"kind": kind, "stage": stage, "side": side, "quote": said[0], "text": "It happened."}
    note |= {"terms": [row(*term) for term in terms.items()], "dates": [row(*each) for each in dates]}
    excerpt = Excerpt(text, 0, len(text), "USD", date(2026, 3, 2), lambda name: name == "Acme")
    return verified(EventNote.model_validate(note), excerpt)


def values(event):
    return {term.name: term_words(term) for term in event.terms}


@pytest.mark.parametrize(
    ("text", "kind", "stage", "terms", "line"),
    [
        (
            f"{SIGNED} Each share, par value $0.01, gets $56.00 in cash.",
            *("takeover", "agreed", {"party": "Bolt Holdings", "cash": "$56.00"}),
            "agreed to be bought by Bolt Holdings for $56.00 a share in cash",
        ),
        (
            f"{SIGNED} Each share gets C$4.125 in cash and 0.3145 shares of Bolt (NYSE: BOLT).",
            *("takeover", "agreed", {"cash": "4.125", "ratio": "0.3145", "ticker": "BOLT"}),
            "agreed to be bought for 4.125 CAD in cash and 0.3145 BOLT shares for each share",
        ),
        (
            "Acme is offering up to 2,500,000 shares at a price of $3.10 a share.",
            *("offering", "proposed", {"shares": "2,500,000", "price": "$3.10"}),
            "is offering up to 2,500,000 shares at $3.10 each",
        ),
        (
            "Acme cut its quarterly dividend from 40 cents to 12.5 cents a share.",
            "dividend_cut",
            "agreed",
            {"old_rate": "40 cents", "new_rate": "12.5 cents", "frequency": "quarterly"},
            "cut its quarterly dividend from $0.40 to $0.125 a share",
        ),
        (
            "The trial of AC-101 did not meet its primary endpoint.",
            *("trial", "done", {"product": "AC-101", "outcome": "did not meet its primary endpoint"}),
            "reported on a trial of AC-101: “did not meet its primary endpoint”",
        ),
    ],
)
def test_terms_that_their_quotes_bear_out_make_our_sentence(text, kind, stage, terms, line):
    event = read(text, kind, stage, **terms)
    assert clause(event) == line
    assert Event.from_stored(event.to_stored()) == event


@pytest.mark.parametrize(
    ("sentence", "kind", "terms"),
    [
        ("Each share gets $56.00 in cash.", "takeover", {"cash": "$65.00"}),
        ("Each share gets $156.00 in cash.", "takeover", {"cash": "56.00"}),
        ("Each share, par value $0.01, gets cash.", "takeover", {"cash": "$0.01"}),
        ("The shares are valued at $1.2 billion in cash.", "takeover", {"cash": "$1.2 billion"}),
        ("The deal is worth $1.2 billion.", "takeover", {"amount": "$1.2 million"}),
        ("It is a premium of 56% a share.", "takeover", {"cash": "56"}),
        ("Holders may elect $30.00 in cash or 0.5 shares.", "takeover", {"cash": "$30.00", "ratio": "0.5"}),
        ("Parent will pay for it all.", "takeover", {"party": "Parent"}),
        ("Acme will then be private.", "takeover", {"party": "Acme"}),
        ("Someone will pay for it all.", "takeover", {"party": "Crane Partners"}),
        ("The trial did not meet its endpoint.", "trial", {"outcome": "meet its endpoint"}),
        ("The dividend goes from $0.40 to $0.10.", "dividend_cut", {"new_rate": "$0.40"}),
        ("The dividend is $0.10 and was $0.40.", "dividend_cut", {"new_rate": "$0.40", "old_rate": "$0.10"}),
        ("Officer B is the interim chief.", "departure", {"successor": "Officer B"}),
        ("The fine is $4 million.", "legal", {"cash": "$4 million"}),
    ],
)
def test_a_term_that_its_quote_does_not_bear_out_is_dropped(sentence, kind, terms):
    event = read(f"{SIGNED} {sentence}", kind, **terms)
    assert (event.terms, clause(event)) == ((), "")
    assert quoted(event) == f"“{SIGNED}”"


def test_one_end_of_a_range_is_the_whole_range():
    event = read("Acme expects charges of $10 million to $14 million.", "restructuring", amount="$10 million")
    assert (event.amount("amount").low, event.amount("amount").high) == (Decimal("10e6"), Decimal("14e6"))


def test_a_yearly_rate_is_not_set_beside_a_quarterly_one():
    text = "The quarterly dividend is now $0.10 a share. The annual dividend was $1.60 a share."
    event = read(text, "dividend_cut", new_rate="$0.10", old_rate="$1.60")
    assert values(event) == {"new_rate": "$0.10"}


@pytest.mark.parametrize(
    ("text", "stage"),
    [
        ("Acme has not agreed to be acquired for $56.00 a share.", "agreed"),
        ("Bolt proposed buying Acme for $56.00 a share.", "agreed"),
        (f"{SIGNED} It will pay $56.00 a share.", "done"),
        ("Acme agreed to issue options at $56.00 a share.", "agreed"),
    ],
)
def test_a_kind_or_stage_that_the_words_lack_is_quoted_and_not_stated(text, stage):
    event = read(text, stage=stage, cash="$56.00")
    assert clause(event) == "" and "$56.00" in quoted(event)


def test_an_invented_quote_gives_no_event():
    note = EventNote(kind="takeover", quote="Acme agreed to be acquired by Crane.")
    assert verified(note, Excerpt(SIGNED, 0, len(SIGNED), "USD", None, lambda name: False)) is None


def test_a_quote_leaves_its_dateline_behind():
    assert quoted(read(f"DAYTON, Ohio, March 2, 2026 /PRNewswire/ -- {SIGNED}")) == f"“{SIGNED}”"


def test_the_buyer_is_not_taken_over():
    assert read("Acme agreed to acquire Bolt.", side="buyer").kind == "acquisition"


MOVED = "The meeting, originally scheduled for March 9, 2026, is postponed to April 6."


@pytest.mark.parametrize(
    ("sentence", "dates", "kept"),
    [
        (
            MOVED,
            [("vote", "March 9, 2026", "postponed"), ("vote", "April 6")],
            ["postponed (was Mar 9, 2026)", "Apr 6, 2026"],
        ),
        (MOVED, [("vote", "March 9, 2026")], []),
        (MOVED, [("vote", "April 16")], []),
        (MOVED, [("results", "April 6")], []),
        ("The meeting is postponed indefinitely.", [("vote", "", "postponed")], ["postponed"]),
        ("The meeting is on April 6, 2026.", [("vote", "April 6, 2026", "cancelled")], []),
        ("Proposals are due by April 6, 2026.", [("deadline", "April 6, 2026")], []),
        ("It should close in the second half.", [("closing", "the second half")], ["the second half"]),
    ],
)
def test_a_date_is_kept_as_its_quote_has_it(sentence, dates, kept):
    assert list(map(term_words, read(f"{SIGNED} {sentence}", dates=dates).terms)) == kept


def test_the_table_names_only_what_it_defines():
    for kind in KINDS.values():
        used = {name for says in kind.says.values() for each in says for name in re.findall(r"{(\w+)}", each)}
        assert set(kind.terms) <= set(TERMS)
        assert used <= {*kind.terms, "consideration", "deadline"}
        assert len(kind.key) <= 20 and pattern(kind.decided_by)
    assert {row.kind for row in (*ITEMS.values(), *FORMS.values(), *GUESSES)} <= set(KINDS)
    assert all(pattern(words) for guess in GUESSES for words in (*guess.words, guess.unless))
