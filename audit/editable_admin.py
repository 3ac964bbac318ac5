"""The base of every admin page that can change something."""

from typing import Any

from django.contrib import admin
from django.core.exceptions import ValidationError
from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponse

from audit.base.errors import UserError
from audit.log import record


class LoggedAdmin(admin.ModelAdmin):
    """Puts each addition, change and deletion in the event log."""

    logged_fields: tuple[str, ...] = ()
    """The fields whose values are logged too. Never one that may hold a secret."""

    def log_addition(self, request: HttpRequest, obj: Model, message: Any) -> Any:
        self._record("admin.added", request, obj)
        return super().log_addition(request, obj, message)

    def log_change(self, request: HttpRequest, obj: Model, message: Any) -> Any:
        self._record("admin.changed", request, obj, changed=message)
        return super().log_change(request, obj, message)

    def log_deletions(self, request: HttpRequest, queryset: QuerySet) -> Any:
        for obj in queryset:
            self._record("admin.deleted", request, obj)
        return super().log_deletions(request, queryset)

    def _record(self, kind: str, request: HttpRequest, obj: Model, **details: Any) -> None:
        values = {name: getattr(obj, name) for name in self.logged_fields}
        record(
            kind,
            ticker=values.get("ticker", ""),
            user=request.user.get_username(),
            model=obj._meta.label,
            row=str(obj),
            values=values,
            **details,
        )


class DelegatingAdmin(admin.ModelAdmin):
    """For an admin whose `save_model` calls what the commands call. A UserError is shown in the form."""

    def changeform_view(
        self, request: Any, object_id: str | None = None, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        # Without Django's transaction, since those functions may ask a service.
        view = self._changeform_view  # type: ignore[attr-defined]
        try:
            return view(request, object_id, form_url, extra_context)
        except UserError as refusal:
            request.refusal = str(refusal)
            return view(request, object_id, form_url, extra_context)

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        form = super().get_form(request, obj, change, **kwargs)
        if not (refusal := getattr(request, "refusal", "")):
            return form

        def refuse(form: Any) -> None:
            raise ValidationError(refusal)

        return type(form.__name__, (form,), {"clean": refuse})

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet) -> None:
        for obj in queryset:
            self.delete_model(request, obj)
