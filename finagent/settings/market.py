"""Market data and the paper brokerage account."""
