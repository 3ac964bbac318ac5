"""How the rules take companies' wordings of an event, and routine news that looks like one."""

import pytest

from tests.debate.test_authority import events, just_now, release
from tests.debate.test_typed_events import file
from tests.support.commands import run_json
from tests.support.holdings import hold

BLAND = "Acme Sets Out Its Priorities"


@pytest.fixture
def interruptions(tmp_path):
    """Gives a release by its headline, or an 8-K by its item, and returns the lines that interrupt."""

    def interruptions(heading, words):
        acme = hold()
        if heading[0].isdigit():
            file(acme, heading, words)
        else:
            (tmp_path / "r.txt").write_text(release(heading, words))
            run_json("ingest", str(tmp_path / "r.txt"), "--published", just_now())
        return {each["kind"]: each["text"] for each in events(acme) if each["level"] == "interrupt"}

    return interruptions


@pytest.mark.parametrize(
    ("kind", "heading", "words"),
    [
        ("dividend_cut", BLAND, "a plan. The board will pause the dividend until debt is lower."),
        ("dividend_cut", BLAND, "a plan. It declared a dividend of $0.10 per share, compared with $0.40."),
        ("dividend_cut", "8.01", "The board decided not to declare a dividend for this quarter."),
        ("distress", BLAND, "a plan. There is substantial doubt that it can go on as a going concern."),
        ("distress", "8.01", "The Company chose not to make the interest payment on its notes."),
        ("trial", BLAND, "an update. The study failed to reach statistical significance."),
        ("offering", "8.01", "The Company signed an underwriting agreement to sell 9,000,000 shares."),
        ("offering", "Acme Prices Registered Direct", "that it will raise $9 million."),
        ("takeover", "Acme Receives Improved Proposal from Bolt", "a price of $31.00 per share."),
        ("spin_off", BLAND, "the separation of its pumps into an independent public company."),
        ("warning", "7.01", "Investors should no longer rely on the Company's earlier guidance."),
        ("departure", "5.02", "Officer A will transition from her role as Chief Financial Officer in June."),
        ("departure", BLAND, "that Officer B will become Chief Executive Officer in June."),
        ("departure", "5.02", "The Board appointed Officer B as President and Chief Executive Officer."),
    ],
)
def test_it_interrupts_with_the_sentence_that_says_it(interruptions, kind, heading, words):
    assert words.split(". ")[-1] in interruptions(heading, words)[kind]


@pytest.mark.parametrize(
    ("heading", "words"),
    [
        (BLAND, "a plan. It declared a dividend of $0.42 per share, compared with $0.40."),
        (BLAND, "a plan. It will reduce costs to fund the dividend."),
        (BLAND, "a plan. A long slump could lead the board to reduce the dividend."),
        ("Acme Survey Finds More Ransomware Attacks", "its yearly survey of factories."),
        ("Acme Sensors Launches a Tool Against Cyberattacks", "a tool for factories."),
        ("Acme Sensors Advises Bolt on Its Sale", "that Bolt has agreed to be acquired by Nut Corp."),
        ("Acme to Acquire a Repair Shop", "an agreement to acquire the shop. Terms were not disclosed."),
        ("Acme Suspends Its Dividend Reinvestment Plan", "that holders will be paid in cash."),
        ("Acme Adds a Director", "a new director, who retired as Chief Executive Officer of Bolt."),
        ("5.02", "As previously reported, Officer A resigned as Chief Financial Officer in January."),
        ("7.01", "The Company has no obligation to update or withdraw its guidance."),
        (
            "5.02",
            "Officer A will retire, and the next controller will report to the Chief Financial Officer.",
        ),
        ("5.02", "Officer A, Chief Executive Officer of the Company's pumps division, will retire."),
    ],
)
def test_what_only_looks_like_it_does_not_interrupt(interruptions, heading, words):
    assert interruptions(heading, words) == {}
