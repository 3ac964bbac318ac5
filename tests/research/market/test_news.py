from datetime import UTC, datetime

from research.market.news import refresh_news
from research.models import Document, LastFetch


def test_only_stories_about_the_company_are_stored_and_each_once(acme, yahoo_server):
    story = {
        "id": "1",
        "title": "Acme Rockets recalls its engines",
        "summary": "The recall  covers 400 units.",
        "pubDate": "2025-08-29T12:00:00Z",
        "provider": {"displayName": "Example Wire"},
        "canonicalUrl": {"url": "https://example.com/recall"},
    }
    yahoo_server.serve_news("ACME", [story, {"id": "2", "title": "Mortgage approvals tick higher"}])

    for _ in range(2):
        LastFetch.objects.all().delete()
        assert refresh_news(acme) is None

    stored = acme.documents.get()
    assert stored.text == "Acme Rockets recalls its engines\nThe recall covers 400 units."
    assert (stored.kind, stored.publisher, stored.url) == (
        "news",
        "Example Wire",
        "https://example.com/recall",
    )
    assert stored.published_at == datetime(2025, 8, 29, 12, tzinfo=UTC)


def test_an_undated_story_stays_undated(acme, yahoo_server):
    yahoo_server.serve_news("ACME", [{"id": "1", "title": "Acme Rockets wins a contract"}])

    refresh_news(acme)

    assert acme.documents.get().published_at is None


def test_most_of_a_recorded_feed_is_about_something_else(apple, yahoo_server, snapshots):
    yahoo_server.serve_snapshot(snapshots / "2025-08-29")

    refresh_news(apple)

    titles = list(Document.objects.values_list("title", flat=True))
    assert 1 <= len(titles) <= 2
    assert all("Apple" in title for title in titles)
