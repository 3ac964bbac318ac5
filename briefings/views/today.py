from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from research.models import Holding


def show(request: HttpRequest) -> HttpResponse:
    return render(request, "briefings/today.html", {"holdings": Holding.objects.select_related("company")})
