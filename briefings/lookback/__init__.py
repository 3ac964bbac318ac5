"""Runs the live rules over stored history, to show what the owner would have been told."""
