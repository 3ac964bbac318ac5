"""Maps a CUSIP to a ticker, from the tables that ship inside edgartools. Nothing is fetched."""

from functools import cache


def ticker_of(cusip: str) -> str:
    """Returns the CUSIP's ticker, or "" if it is unknown."""
    from edgar.reference.tickers import get_ticker_from_cusip

    ticker = get_ticker_from_cusip(cusip) or ""
    return _share_classes().get(ticker, ticker)


@cache
def _share_classes() -> dict[str, str]:
    """Maps the CUSIP table's spelling of a share class (BRKB) to ours (BRK.B)."""
    from edgar.reference.data.common import read_parquet_from_package

    listed = set(read_parquet_from_package("company_tickers.parquet")["ticker"].dropna())
    joined = {ticker.replace("-", ""): ticker.replace("-", ".") for ticker in listed if "-" in ticker}
    return {plain: dotted for plain, dotted in joined.items() if plain not in listed}
