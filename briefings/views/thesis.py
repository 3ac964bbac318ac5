from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from audit.base.errors import UserError
from briefings.templatetags.thesis import REFUSED
from debate.inputs import theses
from research.models import Company

LONGEST_KEPT = 5000


@require_POST
def edit(request: HttpRequest, ticker: str) -> HttpResponse:
    """Saves each field that was filled in. One that is refused returns to the form as it was typed."""
    company = get_object_or_404(Company, ticker=ticker, holding__isnull=False)
    unchanged = {"set": theses.thesis_of(company), "add": "", "remove": ""}
    refused = {}
    for field, change in theses.EDITS.items():
        typed = request.POST.get(field, unchanged[field])
        try:
            if typed.strip() != unchanged[field]:
                change(company, typed)
        except UserError as error:
            refused[field] = {"typed": typed[:LONGEST_KEPT], "error": str(error)}
    if refused:
        request.session[REFUSED] = refused
    return redirect(reverse("holding", args=[ticker]) + "#thesis")
