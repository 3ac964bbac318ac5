from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from audit.base.errors import UserError
from debate.inputs import theses
from research.models import Company


@require_POST
def edit(request: HttpRequest, ticker: str) -> HttpResponse:
    company = get_object_or_404(Company, ticker=ticker, holding__isnull=False)
    holding_page = reverse("holding", args=[ticker])
    try:
        for field, change in theses.EDITS.items():
            if field in request.POST:
                change(company, request.POST[field])
    except UserError as error:
        messages.error(request, str(error))
        return redirect(holding_page)
    return redirect(f"{holding_page}#thesis")
