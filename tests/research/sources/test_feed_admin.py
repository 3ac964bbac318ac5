import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from research.models import Feed, FeedItem, LastFetch
from tests.research.sources.publishing import poll


@pytest.fixture
def owner(client):
    client.force_login(User.objects.create_superuser("owner"), "django.contrib.auth.backends.ModelBackend")
    return client


def test_the_list_shows_the_last_error_in_a_constant_number_of_queries(owner, online, web_server):
    def listed():
        with CaptureQueriesContext(connection) as queries:
            return owner.get(reverse("admin:research_feed_changelist")).text, len(queries)

    Feed.objects.create(url=f"{web_server.url}/feed")
    poll()
    page, queries = listed()
    assert "HTTP 404" in page
    Feed.objects.bulk_create(Feed(url=f"{web_server.url}/{number}") for number in range(5))
    assert listed()[1] == queries


def test_a_feed_can_be_deleted_with_its_seen_entries(owner):
    feed = Feed.objects.create(url="https://example.com/feed")
    FeedItem.objects.create(feed=feed, key="1")
    LastFetch.objects.create(service="feed", kind=feed.pk, attempted_at=timezone.now(), error="Down.")
    owner.post(reverse("admin:research_feed_delete", args=[feed.pk]), {"post": "yes"})
    assert not Feed.objects.exists()
    assert not LastFetch.objects.exists()
