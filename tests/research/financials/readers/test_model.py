import pytest

from audit.models import ModelCall
from audit.replies import schema_of
from research.documents.reading import read_pending
from research.financials.readers.model import FigureNote, verified
from research.models import FigureReading, Signal, StatedFigure
from research.parsed import Part
from tests.research.documents.conftest import MORNING, hold, store
from tests.research.financials.made_up import at
from tests.support.commands import run_json
from tests.support.holdings import publish

BEYOND_THE_RULES = (
    "For the full year, we expect that free cash flow, helped by refunds, gets to $70 to $80 million."
)
WITH_LAST_YEAR = (
    "For the third quarter, we expect revenue of $410 million, compared with $380 million last year."
)
OF_A_SEGMENT = "For the third quarter, we expect Cloud operating income of $30 million."
A_RESULT = "Gross margin was 41.5%."
TEXT = "\n".join([A_RESULT, BEYOND_THE_RULES, WITH_LAST_YEAR, OF_A_SEGMENT])
CASH = {
    "quote": BEYOND_THE_RULES,
    "kind": "guidance",
    "measure": "free cash flow",
    "amount": "$70 to $80 million",
}
REVENUE = {"quote": WITH_LAST_YEAR, "kind": "guidance", "measure": "revenue", "amount": "$410 million"}


@pytest.fixture
def acme():
    return hold("ACME", "Acme Robotics Inc.")


def proposed(model_server, company, *figures, **fields):
    store(TEXT, company, **{"kind": "transcript", "title": "Acme second quarter earnings call", **fields})
    signal = {"quote": A_RESULT, "ticker": "ACME", "type": "fact", "confidence": 0.9}
    model_server.script = lambda asked: {"signals": [signal], "figures": list(figures)}
    read_pending(company, MORNING)
    return list(StatedFigure.objects.exclude(reader="rules"))


def test_a_model_adds_what_the_rules_miss_in_the_same_call(acme, model_server):
    assert len(proposed(model_server, acme, CASH, {**REVENUE, "period": "Q3"})) == 2

    rows = run_json("guidance", "ACME")

    assert ModelCall.objects.count() == 1
    assert [(row["measure"], row["expected"]["low"], row["expected"]["high"]) for row in rows] == [
        ("free_cash_flow", 70e6, 80e6),
        ("revenue", 410e6, 410e6),
        ("segment_operating_income", 30e6, 30e6),
    ]
    assert rows[0]["expected"]["quote"] == BEYOND_THE_RULES


def test_code_reads_the_whole_range_and_takes_no_change_on_trust(acme, model_server):
    (row,) = proposed(model_server, acme, {**CASH, "amount": "$80 million", "change": "raised"})
    assert (row.low, row.high, row.period, row.action) == (70e6, 80e6, "full year", "")


@pytest.mark.parametrize(
    "figure",
    [
        {**CASH, "amount": "$70 to $90 million"},
        {**CASH, "quote": BEYOND_THE_RULES.replace("$80", "$90"), "amount": "$70 to $90 million"},
        {**CASH, "measure": "revenue"},
        {**CASH, "measure": "widgets"},
        {**CASH, "period": "Q3"},
        {**CASH, "negative": True},
        {**CASH, "basis": "adjusted"},
        {**CASH, "segment": "Europe"},
        {**REVENUE, "kind": "result"},
        {**REVENUE, "amount": "$380 million"},
        {"quote": OF_A_SEGMENT, "kind": "guidance", "measure": "operating income", "amount": "$30 million"},
        {"quote": A_RESULT, "kind": "guidance", "measure": "gross margin", "amount": "41.5%"},
        {"quote": A_RESULT, "kind": "hope"},
    ],
)
def test_a_figure_that_its_quote_does_not_bear_out_is_dropped_and_the_signals_stay(
    acme, model_server, figure
):
    assert proposed(model_server, acme, figure) == []
    assert Signal.objects.exclude(reader="rules").get().quote == A_RESULT


@pytest.mark.parametrize(
    "fields", [{"kind": "other"}, {"parts": (Part(0, len(TEXT), "A caller", "analyst"),)}]
)
def test_only_the_companys_own_words_give_figures(acme, model_server, fields):
    assert proposed(model_server, acme, CASH, **fields) == []


def test_a_row_that_was_paid_for_outlives_new_rules_and_has_its_currency_corrected(acme, model_server):
    in_yen = BEYOND_THE_RULES.replace("$", "¥")
    store(f"{A_RESULT}\n{in_yen}", acme, kind="transcript", title="Acme second quarter earnings call")
    figure = {**CASH, "quote": in_yen, "amount": "¥70 to ¥80 million"}
    model_server.script = lambda asked: {"signals": [], "figures": [figure]}
    read_pending(acme, MORNING)
    StatedFigure.objects.exclude(reader="rules").update(unit="USD")  # As the rules of version 2 read it.
    FigureReading.objects.update(version=2)

    (row,) = run_json("guidance", "ACME")

    assert (row["measure"], row["unit"], row["expected"]["high"]) == ("free_cash_flow", "JPY", 80e6)
    assert ModelCall.objects.count() == 1


def test_no_choice_in_the_schema_is_empty_and_a_reply_that_leaves_one_empty_is_read(acme, model_server):
    (row,) = proposed(model_server, acme, {**CASH, "basis": "", "change": ""})

    assert (row.basis, row.action) == ("", "")
    fields = schema_of(FigureNote)["properties"]
    assert all("" not in field.get("enum", ()) for field in fields.values())


def checked(text, **note):
    """Verifies a note whose quote is the text's last line."""
    start = text.rfind("\n") + 1
    note = FigureNote(quote=text[start:], **{"kind": "guidance", **note})
    return verified(note, text, (start, len(text)), "USD", ["Acme Robotics Inc."])


@pytest.mark.parametrize(
    ("text", "note", "expected"),
    [
        (
            "Net sales were $412 million, compared with $463 million a year ago.",
            {"measure": "revenue", "amount": "$412 million", "year_ago": "$463 million", "period": "Q2"},
            ("revenue", "this quarter", 412e6, 463e6),
        ),
        (
            "(In millions)\n | Q2 2025 | Q2 2024\nTotal revenues | 412.5 | 463.0",
            {"measure": "total revenue", "amount": "412.5", "year_ago": "463.0", "period": "Q2 FY2025"},
            ("revenue", "Q2 FY2025", 412.5e6, 463e6),
        ),
        (
            "(In millions)\n | Q2 2025 | Q2 2024\nEarnings per share:\nDiluted | (0.25) | 0.10",
            {"measure": "diluted EPS", "amount": "(0.25)", "year_ago": "0.10", "period": "Q2 FY2025"},
            ("eps", "Q2 FY2025", -0.25, 0.10),
        ),
        (
            "Acme revenue for the first half was €1.2 billion.",
            {"measure": "revenue", "amount": "€1.2 billion", "year_ago": "€1 billion", "period": "H1 2025"},
            ("revenue", "six months", 1.2e9, None),
        ),
    ],
)
def test_a_model_may_propose_the_headline_results(text, note, expected):
    figure = checked(text, kind="result", **note)
    year_ago = figure.year_ago and float(figure.year_ago)
    assert (figure.measure, figure.period.code, float(figure.value), year_ago) == expected


def test_a_years_result_cannot_pass_for_the_quarters():
    text = "Revenue for the full year was $1.6 billion."
    assert not checked(text, kind="result", measure="revenue", amount="$1.6 billion", period="Q4")


def test_the_models_measure_qualifier_period_and_change_stand(acme, model_server):
    income = (
        "We now expect NII ex-Markets to be about $92 billion, with the increase driven by deposit growth."
    )
    losses = "And on credit, we continue to expect the Card net charge-off rate to be about 3.6%."
    text = "\n".join(["Turning to the outlook for 2025.", "It is an unusual year.", income, losses])
    call = {"kind": "transcript", "title": "Acme second quarter earnings call"}
    publish(acme, text, at("2025-07-15"), **call)
    rows = [
        {"quote": income, "measure": "net interest income", "qualifier": "excluding Markets"}
        | {"amount": "$92 billion", "change": "raised"},
        {"quote": losses, "measure": "net charge-off rate", "segment": "Card"}
        | {"amount": "3.6%", "change": "kept"},
    ]
    figures = [{**row, "kind": "guidance", "period": "FY2025"} for row in rows]
    model_server.script = lambda asked: {"signals": [], "figures": figures}
    read_pending(acme, at("2025-07-16"))

    found = {(row["measure"], row["period"], row["change"]) for row in run_json("guidance", "ACME")}

    assert found == {
        ("net interest income excluding Markets", "fiscal 2025", "raised"),
        ("segment_net charge-off rate", "fiscal 2025", "kept"),
    }


@pytest.mark.parametrize(
    ("text", "note", "expected"),
    [
        ("We expect sales to increase 5%.", {"change": "raised"}, ("revenue_growth", "other", "")),
        ("We expect sales to increase 5%.", {"period": "FY2026"}, ("revenue_growth", "other", "")),
        ("We expect sales to rise 5%.", {"qualifier": "excluding fuel"}, ("revenue_growth", "other", "")),
        (
            "We now expect Q3 sales to rise 5%, versus our prior guidance of 7%.",
            {"change": "raised", "period": "Q3 FY2026"},
            ("revenue_growth", "Q3", ""),
        ),
        (
            "We now expect sales next quarter to rise 5%, versus our prior guidance of 7%.",
            {"change": "cut", "period": "Q3"},
            ("revenue_growth", "next quarter", "cut"),
        ),
    ],
)
def test_only_the_fields_that_the_text_bears_out_stand(text, note, expected):
    figure = checked(text, measure="revenue growth", amount="5%", **note)
    assert (figure.measure, figure.period.code, figure.action) == expected


@pytest.mark.parametrize(
    ("text", "amount"),
    [
        ("We are lowering our full-year revenue guidance by $50 million.", "$50 million"),
        ("We raised our full-year revenue guidance from $1.5 billion to $1.6 billion.", "$1.5 billion"),
        ("We expect revenue of $400 million for Q3, and $1.6 billion for the full year.", "$400 million"),
    ],
)
def test_a_step_an_old_figure_or_a_quarters_cannot_pass_for_the_years_guidance(text, amount):
    assert not checked(text, measure="revenue", amount=amount, period="full year")


def test_a_rate_is_not_taken_for_growth():
    text = "We expect a 2026 net charge-off rate of 3.6%."
    assert not checked(text, measure="net charge-offs", amount="3.6%")


def test_a_range_that_opens_with_from_stands():
    figure = checked("For Q2, we forecast EPS from $0.60 to $0.70.", measure="EPS", amount="$0.60 to $0.70")
    assert str(figure) == "$0.60 to $0.70"
