"""Knowing: sources, parsers, signals, market data and holdings."""
