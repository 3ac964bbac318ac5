import json

import pytest

from research.documents.parsers import parse
from tests.research.sources.publishing import SRT

VTT = """WEBVTT

NOTE made by a machine

intro
00:01.000 --> 00:04.000 align:start
<v Host>Welcome back to the <i>show</i>.</v>

01:02:03.500 --> 01:02:06.000
<v.loud Guest>Microsoft raised its revenue guidance

NOTE not spoken

01:02:06.000 --> 01:02:09.000
for the full year to &#36;300 billion.
"""
SAID = "Microsoft raised its revenue guidance for the full year to $300 billion."
JSON = json.dumps(
    {
        "version": "1.0.0",
        "segments": [
            {"speaker": "Host", "startTime": 1, "body": "Welcome back to the show."},
            *({"speaker": "Guest", "startTime": 3723.5, "body": word} for word in SAID.split()),
        ],
    }
)
HTML = (
    "<cite>Host:</cite>\n<time>0:01</time>\n<p>Welcome back to the show.</p>\n"
    f"<cite>Guest:</cite>\n<time>1:02:03</time>\n<p>{SAID}</p>"
)


def label_at(parsed, words):
    return next(part.label for part in parsed.parts if words in parsed.text[part.start : part.end])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("text", [SRT, VTT, JSON, HTML], ids=["srt", "vtt", "json", "html"])
def test_every_format_gives_the_same_words_speakers_and_times(text, line_end, encoding):
    parsed = parse(text.replace("\n", line_end).encode(encoding), "episode")
    assert (parsed.kind, parsed.text) == ("podcast", f"Host: Welcome back to the show.\nGuest: {SAID}")
    assert [part.label for part in parsed.parts] == ["00:00:01, Host", "01:02:03, Guest"]


def test_a_long_turn_is_cited_to_within_a_minute():
    cues = (f"{n}\n00:{n:02}:00,000 --> 00:{n:02}:59,000\nand so on to point {n}\n" for n in range(1, 9))
    assert label_at(parse("\n".join(cues).encode(), "talk.srt"), "point 7") == "00:07:00"


@pytest.mark.parametrize(
    ("name", "words", "label", "ending"),
    [
        (
            "podcasting_20_episode_124.srt",
            "March 4 2023 Episode 124",
            "00:00:00, Adam Curry",
            "advertisers. But",
        ),
        ("podnews_weekly_review_2024-01-19.vtt", "In a nutshell, we", "00:14:05, SPEAKER_3", "is Acast."),
        (
            "podnews_weekly_review_2023-05-05.json",
            "word in podcasting",
            "00:00:04, Jingles",
            "more countries.",
        ),
    ],
)
def test_real_transcripts(samples, name, words, label, ending):
    parsed = parse((samples / "feeds" / name).read_bytes(), name)
    assert label_at(parsed, words) == label
    assert parsed.text.endswith(ending)
    assert "-->" not in parsed.text


def test_a_segment_with_markup_or_no_time_is_still_read():
    segments = [
        {"startTime": 61, "body": "<b>Cafe\u0301</b>&nbsp;sales"},
        {"startTime": None, "body": "\0rose."},
    ]
    parsed = parse(json.dumps({"segments": segments}).encode(), "episode.json")
    assert (parsed.text, label_at(parsed, "rose")) == ("Café sales rose.", "00:01:01")
