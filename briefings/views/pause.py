from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from audit import pause


@require_POST
def resume(request: HttpRequest) -> HttpResponse:
    pause.resume()
    messages.success(request, "Resumed. What is waiting is taken up at the next tick.")
    return redirect("today")
