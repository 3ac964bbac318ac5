from django.contrib import admin
from django.contrib.auth.decorators import login_not_required
from django.urls import include, path, re_path
from django.views.generic import RedirectView

from finagent.monitoring.views import healthz

to_login = login_not_required(RedirectView.as_view(pattern_name="login", query_string=True))

urlpatterns = [
    path("admin/login/", to_login),  # One login form to guard, not two.
    path("admin/", admin.site.urls),
    re_path(r"^healthz/?$", healthz),
    path("", include("briefings.urls")),
]
