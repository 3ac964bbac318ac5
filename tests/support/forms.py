"""Finds the forms on the pages, and fills them in as a browser would."""

from urllib.parse import urljoin, urlsplit

import pytest
from django.contrib.auth.models import Group, User
from django.test import Client

from tests.support.pages import PASSWORD, parsed


@pytest.fixture
def reviewer_client():
    user = User.objects.create_user("reviewer", password=PASSWORD, is_staff=True)
    user.groups.add(Group.objects.get(name="Reviewers"))
    client = Client()
    client.force_login(user)
    return client


def crawl(client, start="/"):
    """Each kind of page that links lead to, outside the admin."""
    waiting, pages, seen = [start], {}, set()
    while waiting:
        address = waiting.pop()
        response = client.get(address, follow=True)
        assert response.status_code < 500, address
        if response.status_code != 200 or "html" not in response["Content-Type"]:
            continue
        pages[address] = page = parsed(response)
        for link in page.css("a[href]"):
            target = urlsplit(urljoin(address, link.attributes["href"] or ""))
            kind = "".join(character for character in target.path if not character.isdigit())
            if not target.netloc and not target.path.startswith("/admin") and kind not in seen:
                seen.add(kind)
                waiting.append(target.path)
    return pages


def forms_on(address, page):
    """The method, address and fields of each form, with the values that it would send untouched."""
    for form in page.css("form"):
        action = urljoin(address, form.attributes.get("action") or "").partition("#")[0]
        if not action.endswith("logout/"):
            controls = [each for each in form.css("[name]") if each.attributes.get("type") != "file"]
            fields = {each.attributes["name"]: _value(each) for each in reversed(controls)}
            for name in ("csrfmiddlewaretoken", "_save", "_addanother", "_continue"):
                fields.pop(name, None)
            yield form.attributes.get("method", "get").lower(), action, fields


def _value(control):
    if control.tag == "select":
        option = control.css_first("option[selected]") or control.css_first("option")
        return (option.attributes.get("value") or "") if option else ""
    if control.attributes.get("type") == "checkbox":
        return "on" * ("checked" in control.attributes)
    return control.text().strip() if control.tag == "textarea" else control.attributes.get("value") or ""
