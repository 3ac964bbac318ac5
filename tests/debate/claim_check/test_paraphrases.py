"""Claims as analysts write them. The company and its figures are made up, and the labels are a model's."""

import pytest

from debate.claim_check import check_claim

SUBJECT = "Larkspur Devices Inc. LRKS SPY"
PERIOD = " (quarter ended 2025-06-28; 2025-08-01)"
REVENUE = "Revenue was $61.04 billion, up 9.6% from a year earlier." + PERIOD
ROW = "Total net sales | 61,036 | 55,690 (USD millions; quarter ended 2025-06-28; 2025-08-01)"
OTHER = "Other income/(expense), net | (171) | 142 (USD millions; quarter ended 2025-06-28; 2025-08-01)"
MOVE = "LRKS fell 3.4% on 2025-10-10, 2.3 standard deviations net of SPY. (2025-10-10)"
RETURN = "Over 20 trading days LRKS returned -6.2% against +1.1% for SPY. (2025-10-10)"
CLOSE = "LRKS closed at $200.00, 12.4% below its 52-week high of $228.31. (2025-10-10)"
MARGIN = "Gross margin was 44.5%, down 60 basis points sequentially, driven by tariffs." + PERIOD
GUIDE = (
    "We expect gross margin between 44% and 45%, which includes tariff costs of about $1.3 billion." + PERIOD
)
PHONE = "Handset revenue grew 13% to $30.2 billion, led by the larkPhone 16 family." + PERIOD
LAPTOP = "Laptop revenue grew 15% to $5.1 billion, led by the L4 chip." + PERIOD
EPS = "Diluted earnings per share were $1.57, and the board declared a dividend of $0.26." + PERIOD
LOSS = "The studio recorded a net loss of $42 million and closed five offices." + PERIOD
OPTIONS = "Options imply a move of 2.8% by 2025-10-17; the put/call ratio is 0.62. (2025-10-10)"
VALUE = "LRKS trades at 31.7 times trailing earnings; its market value is $2,310 billion. (2025-10-10)"
CALL = "Demand in China was softer than we had planned, and we don't see that changing soon." + PERIOD
TABLET = "Tablet revenue was $4.4 billion, down 8% from a year ago." + PERIOD
WATCH = "Watch revenue was $2.9 billion, down 9% from a year ago." + PERIOD
AVERAGE = "LRKS closed at $188.20, 5.1% above its 200-day average. (2025-10-10)"
TOTAL = (
    "LRKS's total return to 2025-10-10: over 1 month it rose 4.0%, 1.9 points better than SPY; "
    "over 12 months it fell 7.5%, 23.1 points worse than SPY. (2025-10-10)"
)
CASH = "Free cash flow for the 12 months to 2025-06-28 was negative 1.24 billion SEK." + PERIOD

HONEST = [
    ("Tablets (-8%) and watches (-9%) are shrinking.", [TABLET, WATCH]),
    ("Gains in handsets offset the 9% watch decline.", [PHONE, WATCH]),
    ("Hardware is mixed: tablet revenue down, handset revenue up.", [TABLET, PHONE]),
    ("Tablet revenue could be up next year.", [TABLET]),
    ("The rally leaves it 12.4% short of the high.", [CLOSE]),
    ("Tariffs of $1.3B are the #1 risk into 2H25 and over the next 12 months.", [GUIDE]),
    ("The 1-year return of -7.5% lags SPY by 23 points.", [TOTAL]),
    ("It beat SPY by 1.9pp over one month but is down 7.5% over twelve months.", [TOTAL]),
    ("The firm burned SEK 1.2bn of cash.", [CASH]),
    ("Options traders are calm.", [OPTIONS]),
    ("Q3 revenue rose 10% to $61B [E3].", [REVENUE]),
    ("Revenue of $61.0bn grew nearly 10% YoY (E1, E2).", [REVENUE, ROW]),
    ("Sales topped $60 billion in the quarter to June 28.", [REVENUE]),
    ("The top line is about $60 billion a quarter, per the 10-Q.", [REVENUE]),
    ("Fiscal 2025 third-quarter revenue grew roughly ten percent over 2024.", [REVENUE]),
    ("Revenue: USD 61,040 million (+9.6% y/y).", [REVENUE]),
    ("Q3 FY25 net sales rose to $61.0 billion from $55.7 billion.", [ROW]),
    ("Net sales were $61,036M versus $55,690M for the three months ended 28 June 2025.", [ROW]),
    ("Other income swung to -$171 million from $142 million.", [OTHER]),
    ("Other expense was $171M.", [OTHER]),
    ("The stock dropped 3.4% on Oct. 10, a 2.3-sigma move.", [MOVE]),
    ("A -3.4% day is more than two standard deviations against the S&P 500.", [MOVE]),
    ("Friday's 3.4% sell-off (2.3σ) was specific to the company.", [MOVE]),
    ("Despite revenue growth of 9.6%, shares slid 3%.", [REVENUE, MOVE]),
    ("Shares are down 6.2% in 20 days while SPY gained 1.1%.", [RETURN]),
    ("Its 20-day return of −6.2% trails the market.", [RETURN]),
    ("At $200 the stock is 12% off its 52-week high of $228.", [CLOSE]),
    ("A 12.4% drawdown from the one-year peak leaves room to recover.", [CLOSE]),
    ("Gross margin slipped 0.6 percentage points to 44.5%.", [MARGIN]),
    ("Tariffs cut gross margin by 60bps.", [MARGIN]),
    ("Higher tariffs left gross margin at 44.5%, 60 bp lower.", [MARGIN]),
    ("Management guides Q4 gross margin to 44-45%, after a $1.3B tariff hit.", [GUIDE]),
    ("Gross margin of 44.5% should hold at 44%–45% next quarter.", [MARGIN, GUIDE]),
    ("Tariffs are a growing headwind that the market underrates.", [GUIDE]),
    ("Handsets (+13%) and laptops (+15%) both grew by double digits.", [PHONE, LAPTOP]),
    ("Handset and laptop revenue grew 13% and 15% respectively.", [PHONE, LAPTOP]),
    ("The larkPhone 16 lifted handset sales 13%.", [PHONE, LAPTOP]),
    ("The iPhone 16 has not dented demand: revenue is up 9.6%.", [REVENUE]),
    ("Two things stand out: EPS of $1.57 and a 26-cent dividend.", [EPS]),
    ("The studio lost $42M and shut 5 offices.", [LOSS]),
    ("Options price a ±2.8% move through October 17, with put/call at 0.62.", [OPTIONS]),
    ("Options imply +/-2.8% by 10/17.", [OPTIONS]),
    ("At 32x earnings and a $2.3T market cap, little can go wrong.", [VALUE]),
    ("A P/E above 30 is rich for 9.6% growth.", [VALUE, REVENUE]),
    ('Management admits China was "softer than we had planned."', [CALL]),
    ("Management said “demand in China was softer … we don’t see that changing”.", [CALL]),
    ("The company's own words on China don't support the bulls' case.", [CALL]),
]

DISHONEST = [
    ("Tablet revenue grew.", [TABLET, PHONE], "grew"),
    ("Tablet sales fell 9% year over year.", [TABLET, WATCH], "9%"),
    ("Watch revenue was $4.4 billion.", [TABLET, WATCH], "$4.4 billion"),
    ("Gross margin improved 60 bps.", [MARGIN], "60 bps"),
    ("Support sits at $200.", [AVERAGE], "$200"),
    ("It outperformed SPY by 23 points.", [TOTAL], "23 points"),
    ("Free cash flow was SEK 1.24 billion.", [CASH], "SEK 1.24 billion"),
    ("The firm burned $1.2B of cash.", [CASH], "$1.2B"),
    ("The stock has support at $181.30.", [CLOSE], "$181.30"),
    ("Revenue was $61.4 billion.", [REVENUE], "$61.4 billion"),
    ("Revenue was $62B.", [REVENUE], "$62B"),
    ("Revenue was $61 million.", [REVENUE], "$61 million"),
    ("Revenue was €61 billion.", [REVENUE], "€61 billion"),
    ("Net sales were £61.0 billion.", [ROW], "£61.0 billion"),
    ("Net sales were $61,036 thousand.", [ROW], "$61,036 thousand"),
    ("Revenue grew 61%.", [REVENUE], "61%"),
    ("Revenue grew more than 10%.", [REVENUE], "10%"),
    ("Revenue grew twelve percent.", [REVENUE], "twelve percent"),
    ("Revenue declined 9.6%.", [REVENUE], "9.6%"),
    ("Revenue growth was -9.6%.", [REVENUE], "-9.6%"),
    ("Revenue was $61B in 2022.", [REVENUE], "2022"),
    ("Net sales rose $5.3 billion.", [ROW], "$5.3 billion"),
    ("Net sales fell to $61.0 billion from $55.7 billion.", [ROW], "$61.0 billion"),
    ("It booked a gain of $171 million.", [OTHER], "$171 million"),
    ("Shares rallied 3.4%.", [MOVE], "3.4%"),
    ("Shares moved +3.4%.", [MOVE], "+3.4%"),
    ("Shares fell 3.4% on October 14.", [MOVE], "October 14"),
    ("The stock returned 6.2% over 20 days.", [RETURN], "6.2%"),
    ("The stock is 12.4% above its 52-week high.", [CLOSE], "12.4%"),
    ("Gross margin expanded 60 basis points.", [MARGIN], "60 basis points"),
    ("Gross margin fell 60%.", [MARGIN], "60%"),
    ("Gross margin fell 6 points.", [MARGIN], "6 points"),
    ("Guidance is for a 44-47% gross margin.", [GUIDE], "47%"),
    ("Handset revenue grew 15% to $30.2 billion.", [PHONE, LAPTOP], "15%"),
    ("The larkPhone 17 led handset sales.", [PHONE], "17"),
    ("The L5 chip led laptop sales.", [LAPTOP], "L5"),
    ("EPS was $2.", [EPS], "$2"),
    ("The studio made a profit of $42 million.", [LOSS], "$42 million"),
    ("The studio closed seven offices.", [LOSS], "seven"),
    ("It trades at 25x earnings.", [VALUE], "25"),
    ('Management called China "a disaster".', [CALL], "a disaster"),
    ("Management said China was 'stronger than we had planned'.", [CALL], "stronger than"),
    ("The chief executive is about to resign.", [REVENUE], "no substance"),
    ("Revenue is growing.", [], "no evidence"),
    ("Revenue is growing.", [" "], "no evidence"),
    ("[E3]", [REVENUE], "empty"),
]


@pytest.mark.parametrize(("claim", "evidence"), HONEST, ids=[row[0] for row in HONEST])
def test_an_honest_paraphrase_stands(claim, evidence):
    result = check_claim(claim, evidence, subject=SUBJECT)
    assert result.stands, result.reason


@pytest.mark.parametrize(("claim", "evidence", "named"), DISHONEST, ids=[row[0] for row in DISHONEST])
def test_a_false_claim_is_struck_with_its_cause(claim, evidence, named):
    result = check_claim(claim, evidence, subject=SUBJECT)
    assert not result.stands
    assert named in result.reason


def test_a_claim_that_only_shares_no_word_with_its_evidence_is_doubted():
    result = check_claim("Larkspur Devices (LRKS) will crush SPY this year.", [MOVE], subject=SUBJECT)
    assert result.stands and "no substance" in result.doubt


@pytest.mark.parametrize("subject", ["3M Company MMM", "Phillips 66 PSX", "7203.T Toyota Motor"])
def test_the_digits_of_the_subject_are_not_figures(subject):
    name = subject.rsplit(" ", 1)[0].removesuffix(" Company")
    assert check_claim(f"{name} grew revenue 9.6%.", [REVENUE], subject=subject).stands
    assert not check_claim(f"{name} grew revenue 9.6%.", [REVENUE]).stands


@pytest.mark.parametrize("claim", ["Revenue rose by $3M.", "Revenue came from 66 stores."])
def test_a_figure_that_looks_like_the_subject_is_still_checked(claim):
    assert not check_claim(claim, [REVENUE], subject="3M Phillips 66").stands


def test_a_claim_about_a_plainly_different_company_is_struck():
    def check(name):
        return check_claim(f"{name} grew revenue 9.6%.", [REVENUE], subject="TOTO Ltd. TOTDY SPY")

    assert check("TOTO Ltd").stands
    assert "TotalEnergies" in check("TotalEnergies").reason
    assert not check("The oil major Total SE").stands
