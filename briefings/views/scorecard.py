from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone

from briefings.scorecard import wording
from briefings.scorecard.card import scorecard
from briefings.scorecard.spans import HORIZONS


def show(request: HttpRequest) -> HttpResponse:
    card = scorecard(timezone.now())
    context = {
        "card": card,
        "horizons": HORIZONS,
        "no_calls": wording.NO_CALLS,
        "method": wording.METHOD,
        "feedback": wording.feedback_summary(card),
        "moves": wording.moves_summary(card.moves),
    }
    return render(request, "briefings/scorecard.html", context)
