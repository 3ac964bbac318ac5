"""Imports, syncs and values the owner's holdings."""
