"""Analyses buying and selling by insiders (Form 4) and fund managers (13F), without a model."""
