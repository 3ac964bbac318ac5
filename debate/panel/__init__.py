"""Runs the personas' model calls."""
