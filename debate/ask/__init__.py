"""Answers the owner's questions from what is stored."""

from django.dispatch import Signal

question_waiting = Signal()
"""Sent when a page leaves a question for the model worker, whose broker belongs to a higher layer."""
