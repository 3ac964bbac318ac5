from django.contrib import admin

from audit.base.admin import ReadOnlyAdmin
from research.models import DateReading


@admin.register(DateReading)
class DateReadingAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "company", "last_day"]
    list_select_related = ["company"]
    raw_id_fields = ["document"]
