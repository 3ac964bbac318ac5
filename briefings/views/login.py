from typing import Any

from django.contrib.auth import get_user_model
from django.contrib.auth.views import LoginView


class Login(LoginView):
    template_name = "briefings/login.html"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(has_owner=get_user_model().objects.exists(), **context)
