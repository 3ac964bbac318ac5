import pytest

from research.documents.mentions import mentioned_companies
from research.models import Company

COMPANIES = [
    Company(ticker="AAPL", name="Apple Inc."),
    Company(ticker="NVDA", name="NVIDIA CORP"),
    Company(ticker="GOOGL", name="Alphabet Inc.", aliases=["Google"]),
    Company(ticker="META", name="Meta Platforms, Inc."),
    Company(ticker="TGT", name="Target Corporation"),
    Company(ticker="A", name="Agilent Technologies, Inc."),
    Company(ticker="ALL", name="The Allstate Corporation"),
    Company(ticker="IT", name="Gartner, Inc."),
    Company(ticker="ON", name="ON Semiconductor Corporation"),
    Company(ticker="BRK.B"),
    Company(ticker="TOTDY", name="TOTO Ltd."),
    Company(ticker="VOO", name="Vanguard S&P 500 ETF", is_fund=True),
]


@pytest.mark.parametrize(
    ("text", "tickers"),
    [
        ("Apple reported record revenue.", ["AAPL"]),
        ("Investors prefer Nvidia to Apple this quarter.", ["NVDA", "AAPL"]),
        ("Apple's iPhone sold well.", ["AAPL"]),
        ("Google lost its appeal, and Meta shares rose.", ["GOOGL", "META"]),
        ("We like $ALL, Agilent and (NYSE: IT).", ["ALL", "A", "IT"]),
        ("BRK-B and VOO were flat.", ["BRK.B", "VOO"]),
        ("The Vanguard S&P 500 ETF cut its fee.", ["VOO"]),
        ("She ate an apple. Apple pie is best in autumn.", []),
        ("Apple growers reported a record harvest, and revenue rose.", []),
        ("Apple Hospitality REIT shares fell in the Big Apple.", []),
        ("A report says IT budgets are ALL ON hold. Spending on semiconductor tools fell.", []),
        ("Analyst Raises Price Target On Boeing Stock", []),
        ("Apple updates its products for the holidays.", ["AAPL"]),
        ("Apple is a fruit. Apple prices rose at every company in the valley.", []),
        ("Apple sales fell 10% at orchards this quarter.", []),
        ("BRK.A rose.", []),
        ("TotalEnergies raised its dividend.", []),
        ("Vanguard was sued by investors.", []),
    ],
)
def test_a_text_names_these_companies_and_no_others(text, tickers):
    assert [company.ticker for company in mentioned_companies(text, COMPANIES)] == tickers
