"""Prices, options, fundamentals and news, and the figures that code computes from them."""
