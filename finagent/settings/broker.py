"""The Alpaca paper account. Alpaca's own variable names (APCA_...) are read too."""

from finagent.settings import environment

ALPACA_API_KEY = environment.secret("ALPACA_API_KEY") or environment.secret("APCA_API_KEY_ID")
ALPACA_SECRET_KEY = environment.secret("ALPACA_SECRET_KEY") or environment.secret("APCA_API_SECRET_KEY")
ALPACA_BASE_URL = environment.text("ALPACA_BASE_URL") or environment.text(
    "APCA_API_BASE_URL", "https://paper-api.alpaca.markets"
)
ALPACA_DATA_URL = environment.text("ALPACA_DATA_URL", "https://data.alpaca.markets")
ALPACA_TIMEOUT_SECONDS = float(environment.number("ALPACA_TIMEOUT_SECONDS", "15"))
