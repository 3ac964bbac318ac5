"""Writes and sends what reaches the phone."""
