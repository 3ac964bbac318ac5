"""The stored results of `eval`."""

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from briefings.models import Evaluation


def index(request: HttpRequest) -> HttpResponse:
    page = Paginator(Evaluation.objects.defer("scenarios").order_by("-id"), 30).get_page(
        request.GET.get("page")
    )
    return render(request, "briefings/evaluations.html", {"page": page})


def show(request: HttpRequest, pk: int) -> HttpResponse:
    return render(request, "briefings/evaluation.html", {"evaluation": get_object_or_404(Evaluation, pk=pk)})
