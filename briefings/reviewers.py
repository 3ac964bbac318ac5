"""The group whose members may read the audit desk and add notes to it."""

from django.contrib.auth.models import Group, Permission
from django.db.models import Q

GROUP = "Reviewers"


def install_group(**signal: object) -> None:
    """Creates the Reviewers group with its view permissions.

    Of `research` it sees only documents and signals: a feed's address may hold a private token.
    """
    decisions = Q(content_type__app_label__in=["audit", "debate", "briefings"], codename__startswith="view_")
    evidence = Q(content_type__app_label="research", codename__in=["view_document", "view_signal"])
    group, _ = Group.objects.get_or_create(name=GROUP)
    group.permissions.add(*Permission.objects.filter(decisions | evidence))
