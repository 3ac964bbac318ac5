"""Reads each quarter's results from a company's stored releases."""
