from django.contrib import admin

from audit.base.admin import ReadOnlyAdmin
from briefings.models import Baseline


@admin.register(Baseline)
class BaselineAdmin(ReadOnlyAdmin):
    list_display = ["debate", "strength", "direction"]
