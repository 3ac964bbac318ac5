"""Dates that documents name for what is still to come: a vote, a trial, a deadline."""
