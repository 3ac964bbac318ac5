from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from research.models import Company


def show(request: HttpRequest, ticker: str) -> HttpResponse:
    company = get_object_or_404(Company, ticker=ticker.upper())
    return render(request, "briefings/holding.html", {"company": company})
