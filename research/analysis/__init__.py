"""What the price assumes: valuation in context, and trends. Computed on demand, never in a quiet look."""
