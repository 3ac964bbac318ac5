"""Fetches and stores SEC filings."""
