"""Who buys and sells: insiders (Form 4) and fund managers (13F), worked out by code."""
