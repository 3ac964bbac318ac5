"""Small feeds, pages and files, as a publisher would write them."""

from datetime import timedelta
from email.utils import format_datetime

from django.utils import timezone

from research.sources import feeds, podcast_audio

SRT = """1
00:00:01,000 --> 00:00:04,000
Host: Welcome back to the show.

2
01:02:03,500 --> 01:02:06,000
Guest: Microsoft raised its revenue guidance

3
01:02:06,000 --> 01:02:09,000
for the full year to $300 billion.
"""


def paragraphs(topic, count=14):
    line = "<p>Point {0} on {1}: orders rose through the quarter, and suppliers report longer waits.</p>"
    return "".join(line.format(number, topic) for number in range(count))


def page(topic, head=""):
    body = (
        f"<nav><a href='/'>Home</a> <a href='/join'>Subscribe</a></nav><article>{paragraphs(topic)}</article>"
    )
    return f"<!doctype html><html><head><title>On {topic}</title>{head}</head><body>{body}</body></html>"


def item(title, *, body=None, days_ago=1, extra=""):
    date = "" if days_ago is None else format_datetime(timezone.now() - timedelta(days=days_ago))
    body = paragraphs(title) if body is None else body
    return (
        f'<item><title>{title}</title><guid isPermaLink="false">{title}</guid><pubDate>{date}</pubDate>'
        f"<description><![CDATA[{body}]]></description>{extra}</item>"
    )


def episode(title, *transcripts, **options):
    tags = "".join(f'<podcast:transcript url="{url}" type="{kind}"/>' for url, kind in transcripts)
    return item(
        title, body="Notes.", extra=f'<enclosure url="/{title}.wav" type="audio/wav"/>{tags}', **options
    )


def rss(*items, prolog=""):
    return (
        f'<?xml version="1.0"?>{prolog}<rss version="2.0" xmlns:podcast="https://podcastindex.org/namespace/1.0">'
        f"<channel><title>The Letter</title>{''.join(items)}</channel></rss>"
    )


def poll(module=feeds, eager=True):
    """The outcome of the module's only source."""
    (source,) = module.sources(timezone.now(), eager)
    return source.poll()


def poll_audio():
    return poll(podcast_audio)
