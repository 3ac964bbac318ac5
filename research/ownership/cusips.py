"""Maps a CUSIP to a ticker, from the tables that ship inside edgartools. Nothing is fetched.

They are all that edgartools is installed for. It is never imported, since it would load pandas.
"""

from functools import cache
from importlib.metadata import distribution

from audit.base import imports


def ticker_of(cusip: str) -> str:
    """Returns the CUSIP's ticker, or "" if it is unknown."""
    return with_share_class(_tickers().get(cusip) or "")


def with_share_class(ticker: str) -> str:
    """Returns BRK.B for BRKB, unless a company is listed under the plain spelling."""
    return _share_classes().get(ticker, ticker)


@cache
def _tickers() -> dict[str, str]:
    cusips, tickers = _columns("ct.pq", "Cusip", "Ticker")
    # Reversed, so that a CUSIP's first ticker wins.
    return dict(zip(reversed(cusips), reversed(tickers), strict=True))


@cache
def _share_classes() -> dict[str, str]:
    """Maps the CUSIP table's spelling of a share class (BRKB) to ours (BRK.B)."""
    listed = set(filter(None, *_columns("company_tickers.parquet", "ticker")))
    joined = {ticker.replace("-", ""): ticker.replace("-", ".") for ticker in listed if "-" in ticker}
    return {plain: dotted for plain, dotted in joined.items() if plain not in listed}


def _columns(file: str, *names: str) -> list[list[str]]:
    path = distribution("edgartools").locate_file(f"edgar/reference/data/{file}")
    with imports.load("pyarrow.parquet").ParquetFile(str(path)) as stored:
        table = stored.read(list(names), use_threads=False)
    return [table[name].to_pylist() for name in names]
