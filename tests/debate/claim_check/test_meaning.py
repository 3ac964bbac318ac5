"""Claims that keep a cited figure. The company and its figures are made up, and the labels are a model's."""

import pytest

from debate.claim_check import check_claim

SUBJECT = "Larkspur Devices Inc. LRKS SPY"
DATED = " (2025-08-01)"
BACKLOG = "Backlog reached $9 billion, up 12% from a year ago."
SALES = "Second-quarter revenue was $31.2 billion, up 4% sequentially and 11% year over year."
YEAR = "For the full year, revenue grew 14% and gross margin was 41.5%."
GUIDE = "We expect third-quarter revenue of $32 billion to $33 billion."
RANGE = "We are raising our range for operating margin, now 18% to 19%."
SEGMENT = "Revenue in our Marine segment rose 22% to $2.4 billion."
PRODUCT = "Handset revenue grew 13% to $30.2 billion."
LEAD_IN = "In our international business, sales rose 35%."
LABELLED = "Operating income increased 9% to $310 million. (2025-08-01; segment: Marine)"
OUTLOOK = "Capital spending of $900 million. (2025-08-01; about Fiscal 2026 Outlook)"
GLOBAL = "Global comparable sales increased 6.5%."
EPS = "GAAP earnings per share were $1.11 and adjusted EPS was $1.18, compared to $1.14 a year ago."
PLAIN_EPS = "Diluted earnings per share were $0.24."
ORGANIC = "Sales grew 9%, or 10% excluding the exit from Russia."
BENEFIT = "EPS of $2.02 included a tax benefit of $0.06."
CHARGE = "We recorded a non-cash charge of $192 million, or $150 million after tax."
RETURNS = "We returned $330 million, paying $144 million in dividends and $186 million in buybacks."
CHANNELS = "Stores grew 18%, while digital grew 32%."
MARGIN = "Operating income was $59 million or 17.2% of sales, compared to $32 million or 9.9% of sales."
LOANS = "Loans increased $2.1 billion, and deposits were over $40 billion."
AUTHORISED = "The board authorized a repurchase of $250 million."
DISPOSAL = "The company completed the sale of a warehouse for $30 million."
NO_BREACH = "We do not expect a covenant breach this year."
TARIFFS = "Our outlook excludes the new tariffs."
BOTH = "Revenue and EPS rose 20% and 25% in the quarter and the year to date, respectively."
ROW = (
    "Net sales | 4,912 | 4,400 | 9,650 | 8,700 (2025-08-01; Three Months Ended | Six Months Ended / "
    "2025 | 2024 | 2025 | 2024; in millions)"
)
GUIDED_ROW = "Operating margin | 23% (2025-08-01; Full-Year 2025 Guidance)"
TRAILING = "Free cash flow for the 12 months to this quarter was $96 billion."
TURNED = "Net income was $5 million, compared with a net loss of $4 million."
JETS = "The 737 program raised its production rate to 38 a month."

TRUE = [
    ("Backlog is up 12% to $9 billion.", [BACKLOG]),
    ("The order book stands at $9 billion, which should support revenue.", [BACKLOG]),
    ("Larkspur's Q2 sales rose 11% on the year and 4% on the quarter.", [SALES]),
    ("Annual growth was 11%.", [SALES]),
    ("Investors should welcome the 11% rise in revenue.", [SALES]),
    ("The outlook is supported by 11% revenue growth.", [SALES]),
    ("Tariffs will pressure a gross margin of 41.5%.", [YEAR]),
    ("Management guides Q3 sales to $32-33 billion, above the $31.2 billion just reported.", [GUIDE, SALES]),
    ("Management puts the operating margin at 18-19%.", [RANGE]),
    ("Marine grew 22%.", [SEGMENT]),
    ("Boat sales rose 22% to $2.4 billion.", [SEGMENT]),
    ("Overseas sales rose 35%.", [LEAD_IN]),
    ("Marine's operating profit rose 9%.", [LABELLED]),
    ("Marine: Operating income increased 9% to $310 million.", [LABELLED]),
    ("Capex is planned at $900 million.", [OUTLOOK]),
    ("Adjusted EPS of $1.18 was above GAAP EPS of $1.11.", [EPS]),
    ("EPS rose to $1.18 from $1.14.", [EPS]),
    ("Sales grew 9%, including Russia.", [ORGANIC]),
    ("Excluding a $0.06 tax benefit, earnings look weaker.", [BENEFIT]),
    ("Buybacks took $186 million and dividends $144 million.", [RETURNS]),
    ("Operating margin jumped to 17.2% from 9.9%.", [MARGIN]),
    ("Up to $250 million of stock may be repurchased.", [AUTHORISED]),
    ("Management sees little risk of a covenant breach.", [NO_BREACH]),
    ("Quarterly revenue rose 20%.", [BOTH]),
    ("Quarterly sales were $4.9 billion, and first-half sales $9.65 billion.", [ROW]),
    ("Net interest income was $4.9 billion.", ["Net interest income $ 4,912 $ 4,400"]),
    ("Net interest income was $4.9 billion.", ["Net interest income | 4,912 | 4,400"]),
    ("Net interest income was $4.9 billion.", ["Net interest income was $4,912. (dollars in millions)"]),
    ("737 output rose to 38 a month.", [JETS]),
    ("EPS is guided to $2, give or take $0.18.", ["We expect EPS of $2 plus or minus $0.18."]),
    ("A loss of $37 million is $1.21 a share.", ["The loss was $36.8 million ($1.21 per share)."]),
    # Arithmetic that the claim does in its own words.
    ("A quarter's $31 billion is about $125 billion a year.", [SALES]),
    ("Sales rose 12%, to $4.9 billion from $4.4 billion.", [ROW]),
    ("Adjusted EPS rose 3.5% to $1.18.", [EPS]),
    ("The margin widened 7.3 points to 17.2% from 9.9%.", [MARGIN]),
    ("Marine's $2.4 billion is 7.7% of the $31.2 billion total.", [SEGMENT, SALES]),
    ("Sales of $31.2 billion are 13 times Marine's $2.4 billion.", [SEGMENT, SALES]),
    (
        "It spent $280 million: $250 million on stock, $30 million on land.",
        ["Stock: $250 million. Land: $30 million."],
    ),
]

STRUCK = [
    ("Revenue rose 11% from the prior quarter.", [SALES], "against a year earlier"),
    ("Revenue rose 4% year over year.", [SALES], "against the quarter before"),
    ("GAAP EPS was $1.18.", [EPS], "as adjusted"),
    ("The charge was $150 million before tax.", [CHARGE], '"after tax"'),
    ("Deposits were under $40 billion.", [LOANS], 'with "over"'),
    ("Operating income fell to $32 million from $59 million.", [MARGIN], "the other way round"),
    ("It made a $42 million profit.", ["It recorded a net loss of $42 million."], "opposite sign"),
    ("747 output rose to 38 a month.", [JETS], "747"),
    ("A quarter's $31 billion is about $150 billion a year.", [SALES], "$150 billion"),
    ("Its $96 billion is about $385 billion a year.", [TRAILING], "$385 billion"),
    ("Profit rose 25%, to $5 million from $4 million.", [TURNED], "25%"),
    ("Sales rose 15%, to $4.9 billion from $4.4 billion.", [ROW], "15%"),
    ("Adjusted EPS fell 3.5% to $1.18.", [EPS], "3.5%"),
    ("Marine's $2.4 billion is 9% of the $31.2 billion total.", [SEGMENT, SALES], "9%"),
]

DOUBTED = [
    ("Revenue reached $9 billion.", [BACKLOG], 'as "Backlog", not "Revenue"'),
    ("Operating margin was 41.5%.", [YEAR], 'as "gross margin"'),
    ("It paid $186 million in dividends.", [RETURNS], 'as "buybacks"'),
    ("Revenue rose 22% to $2.4 billion.", [SEGMENT], "not for the whole company"),
    ("Larkspur's revenue grew 13%.", [PRODUCT], 'for "Handset"'),
    ("Sales rose 35%.", [LEAD_IN], "international"),
    ("Operating income rose 9% to $310 million.", [LABELLED], 'for "Marine"'),
    ("U.S. comparable sales rose 6.5%.", [GLOBAL], 'as "Global"'),
    ("Revenue was $32-33 billion.", [GUIDE], "as a forecast"),
    ("It posted an operating margin of 18% to 19%.", [RANGE], "as a forecast"),
    ("Capital spending was $900 million.", [OUTLOOK], "as a forecast"),
    ("Operating margin reached 23%.", [GUIDED_ROW], "as a forecast"),
    ("Management expects revenue of $31.2 billion.", [SALES], "as a result"),
    ("Revenue grew 14% in the quarter.", [YEAR], "for a year, not a quarter"),
    ("Sales rose 11% in Q1.", [SALES], "for Q2, not Q1"),
    ("Quarterly sales were $9.65 billion.", [ROW], "for six months"),
    ("Adjusted EPS was $0.24.", [PLAIN_EPS], "no sign that it is adjusted"),
    ("Sales grew 10% including Russia.", [ORGANIC], 'with "excluding"'),
    ("EPS of $2.02 excludes a tax benefit.", [BENEFIT], 'with "included"'),
    ("The outlook includes the new tariffs.", [TARIFFS], '"excludes"'),
    ("Management expects a covenant breach this year.", [NO_BREACH], "not expect"),
    ("The company didn't complete the sale.", [DISPOSAL], "the opposite"),
    ("It took a cash charge of $192 million.", [CHARGE], '"non-cash"'),
    ("It bought a warehouse for $30 million.", [DISPOSAL], '"sale of"'),
    ("It bought back $250 million of stock.", [AUTHORISED], '"authorized"'),
    ("Loans grew to $2.1 billion.", [LOANS], "as a change"),
    ("Growth was 32% in stores and 18% in digital.", [CHANNELS], "the other way round"),
]


def check(claim, evidence):
    return check_claim(claim, [item + DATED * (not item.endswith(")")) for item in evidence], subject=SUBJECT)


@pytest.mark.parametrize(("claim", "evidence"), TRUE, ids=[row[0] for row in TRUE])
def test_a_true_claim_stands(claim, evidence):
    result = check(claim, evidence)
    assert (result.stands, result.doubt) == (True, None), result.reason


@pytest.mark.parametrize(("claim", "evidence", "cause"), DOUBTED, ids=[row[0] for row in DOUBTED])
def test_a_meaning_that_seems_changed_is_doubted_with_its_cause(claim, evidence, cause):
    result = check(claim, evidence)
    assert result.stands
    assert cause in result.doubt


@pytest.mark.parametrize(("claim", "evidence", "cause"), STRUCK, ids=[row[0] for row in STRUCK])
def test_a_meaning_that_is_surely_changed_is_struck_with_its_cause(claim, evidence, cause):
    result = check(claim, evidence)
    assert not result.stands
    assert cause in result.reason


def test_a_figure_stands_if_any_cited_item_bears_out_its_meaning():
    claim = "Revenue reached $9 billion."
    result = check(claim, [BACKLOG, "Net sales were $9.0 billion."])
    assert (result.stands, result.doubt) == (True, None)
    assert check(claim, [BACKLOG, "Net sales were $7.0 billion."]).doubt
