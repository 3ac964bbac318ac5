from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone

from briefings.weekly.review import NO_RETURN, told_line, weekly_review


def show(request: HttpRequest) -> HttpResponse:
    review = weekly_review(timezone.now())
    context = {
        "review": review,
        "no_return": NO_RETURN,
        "told": [(event, told_line(event)) for event in sorted(review.told, key=lambda event: event.at)],
    }
    return render(request, "briefings/weekly.html", context)
