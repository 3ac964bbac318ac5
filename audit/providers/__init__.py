"""Talks to model providers. Only `audit.gateway` may use it, or a call would escape the cap."""
