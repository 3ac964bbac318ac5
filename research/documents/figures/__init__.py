"""Finds the figures that a release or a call states, by rules or from a model's proposals."""
