"""Tests a choice of models on fictional, model-labelled scenarios."""
