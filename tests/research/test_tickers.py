import pytest

from audit.base.errors import UserError
from research.tickers import normalize_ticker


@pytest.mark.parametrize(
    ("typed", "ticker"),
    [
        ("brk.b", "BRK.B"),
        ("BRK-B", "BRK.B"),
        ("BRK/B", "BRK.B"),
        ("BRK B", "BRK.B"),
        ("brk-a", "BRK.A"),
        (" $aapl ", "AAPL"),
        ("vod.l", "VOD.L"),
        ("novo-b.co", "NOVO-B.CO"),
    ],
)
def test_each_security_has_one_spelling(typed, ticker):
    assert normalize_ticker(typed) == ticker


@pytest.mark.parametrize("typed", ["", "$", "Apple Computer", "../AAPL", "AAPL;MSFT"])
def test_what_is_no_ticker_is_refused(typed):
    with pytest.raises(UserError, match="is not a ticker"):
        normalize_ticker(typed)
