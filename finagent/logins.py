"""Changes to how Django and django-axes handle logins."""

from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from django.contrib.auth import middleware
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponseRedirect
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme

from finagent.middleware import client_address


class LoginRequiredMiddleware(middleware.LoginRequiredMiddleware):
    def handle_no_permission(
        self, request: HttpRequest, view_func: Callable[..., Any]
    ) -> HttpResponseRedirect:
        """After the login, returns to the page that held the button. A form's own address takes no GET."""
        if request.method in {"GET", "HEAD"}:
            return super().handle_no_permission(request, view_func)
        referrer = request.headers.get("Referer", "")
        if not url_has_allowed_host_and_scheme(referrer, {request.get_host()}):
            return redirect_to_login(reverse("today"))
        return redirect_to_login(urlsplit(referrer)._replace(scheme="", netloc="").geturl())


def forget_own_failures(request: HttpRequest, user: Any, **signal: Any) -> None:
    """Clears one account's failed logins. AXES_RESET_ON_SUCCESS would clear those of the whole address."""
    from axes.models import AccessAttempt

    AccessAttempt.objects.filter(username=user.get_username(), ip_address=client_address(request)).delete()
