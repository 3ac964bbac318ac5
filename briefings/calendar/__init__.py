"""What is coming for the holdings: results, dividends, and the dates that documents name."""
