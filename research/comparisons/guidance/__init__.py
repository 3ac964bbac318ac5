"""Reads guidance, and compares it with the results that followed."""
