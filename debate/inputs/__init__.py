"""Gathers what is known about a holding before a debate."""
