import textwrap

import pytest

from research.documents.parsers import parse

TURNS = [
    ("Operator", "", "Welcome to the Acme Second Quarter 2025 earnings call."),
    (
        "Finance Chief",
        "CFO",
        "Revenue was $4.1 billion, up 12% from a year ago, as orders for warehouse robots grew.",
    ),
    ("Operator", "", "Our first question comes from the line of a broker."),
    ("First Caller", "Analyst", "Margins fell, did they not?"),
    ("Finance Chief", "CFO", "They did."),
]
LAYOUTS = {
    "colon": lambda name, title, said: f"{name}: {said}",
    "bold": lambda name, title, said: f"**{name}:** {said}",
    "titled": lambda name, title, said: f"{name}{' -- ' * bool(title)}{title}\n\n{said}",
    "alone": lambda name, title, said: f"{name}\n{said}",
    "wrapped": lambda name, title, said: textwrap.fill(f"{name}: {said}", 60),
}


def speakers(parsed, role):
    return {part.label.split(",")[0] for part in parsed.parts if part.role == role}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-16", "\r\n")])
def test_each_layout_gives_the_same_turns(layout, encoding, newline):
    text = "\n\n".join(LAYOUTS[layout](*turn) for turn in TURNS).replace("\n", newline)

    parsed = parse(text.encode(encoding), "call.txt")

    assert (parsed.kind, parsed.company_name) == ("transcript", "Acme")
    assert [part.role for part in parsed.parts] == [
        "operator",
        "management",
        "operator",
        "analyst",
        "management",
    ]
    assert TURNS[1][2] in parsed.text


@pytest.mark.parametrize(
    ("name", "company", "manager", "managers", "analysts"),
    [
        ("AAPL_FY2025Q1", "Apple", "Kevan Parekh", 3, 11),
        ("AAPL_FY2025Q2", "Apple", "Tim Cook", 3, 10),
        ("AAPL_FY2025Q3", "Apple", "Timothy D. Cook", 3, 10),
        ("AAPL_FY2025Q4", "Apple", "Timothy Cook", 3, 11),
        ("MSFT_FY2025Q2", "Microsoft", "Amy Hood", 3, 8),
        ("MSFT_FY2025Q4", "Microsoft", "Satya Nadella", 3, 7),
        ("NVDA_FY2025Q4", "NVIDIA", "Jensen Huang", 3, 9),
        ("NVDA_FY2026Q1", "NVIDIA Corporation", "Colette Kress", 3, 6),
        ("TSLA", "Tesla", "Lars Moravy", 7, 5),
    ],
)
def test_real_calls_tell_management_from_analysts(samples, name, company, manager, managers, analysts):
    parsed = parse(next(samples.glob(f"transcripts/{name}*")).read_bytes(), "download.txt")

    assert (parsed.kind, parsed.company_name) == ("transcript", company)
    assert manager in speakers(parsed, "management")
    assert (len(speakers(parsed, "management")), len(speakers(parsed, "analyst"))) == (managers, analysts)
    assert "Stock Advisor" not in parsed.text


def test_notes_with_colons_are_not_a_call():
    notes = b"Watch list\nApple: results on Thursday.\nNvidia: the earnings call is next week."

    assert parse(notes, "notes.md").kind == "other"
