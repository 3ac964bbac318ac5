"""Django's pages for users and groups, with their changes logged."""

from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.models import Group, User

from audit.editable_admin import LoggedAdmin

admin.site.unregister([User, Group])


@admin.register(User)
class UserAdmin(LoggedAdmin, auth_admin.UserAdmin):
    logged_fields = ("is_active", "is_staff", "is_superuser")


@admin.register(Group)
class GroupAdmin(LoggedAdmin, auth_admin.GroupAdmin):
    pass
