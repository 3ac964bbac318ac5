"""Measures this checkout beside the first release, in one run and against the same stand-ins."""
