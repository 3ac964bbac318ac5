"""No test downloads a speech model: Whisper itself is the one part that is stood in for."""

import io
import sys
import wave
from types import SimpleNamespace

import pytest

from audit.base.errors import UserError
from research.models import Document, Feed, FeedItem
from research.sources.podcast_audio import SAMPLE_RATE, samples_of
from tests.research.sources.publishing import episode, poll, poll_audio, rss
from tests.support.loopback import Response


def wav(seconds):
    file = io.BytesIO()
    with wave.open(file, "wb") as sound:
        sound.setparams((2, 2, 8000, 0, "NONE", ""))
        sound.writeframes(b"\x00\x40" * 2 * 8000 * seconds)
    return file.getvalue()


class Whisper:
    def __init__(self, name, **options):
        pass

    def transcribe(self, samples, **options):
        heard = f" This lasted {round(len(samples) / SAMPLE_RATE)} seconds."
        return iter(
            [SimpleNamespace(start=0.0, text=" Hello."), SimpleNamespace(start=95.2, text=heard)]
        ), None


@pytest.fixture
def faster_whisper():
    return pytest.importorskip("faster_whisper", reason="the audio extra is not installed")


@pytest.fixture
def two_episodes(online, web_server):
    feed = rss(episode("old", days_ago=9), episode("new"))
    web_server.routes = {"/feed": Response(feed), "/new.wav": Response(wav(2)), "/old.wav": Response(wav(1))}
    Feed.objects.create(url=f"{web_server.url}/feed")
    poll()


def test_one_episode_is_transcribed_a_poll_newest_first(two_episodes, faster_whisper, monkeypatch):
    monkeypatch.setattr(faster_whisper, "WhisperModel", Whisper)
    assert poll_audio().notes == ("Episodes still to transcribe, one a poll: 1.",)
    document = Document.objects.get()
    assert (document.title, document.text) == ("new", "Hello.\nThis lasted 2 seconds.")
    assert [part["label"] for part in document.parts] == ["00:00:00", "00:01:35"]
    poll_audio(), poll_audio()
    assert Document.objects.count() == 2


def test_without_the_extra_the_owner_is_told_and_no_audio_is_fetched(two_episodes, web_server, monkeypatch):
    monkeypatch.setitem(sys.modules, "faster_whisper", None)
    outcome = poll_audio()
    assert outcome.errors == ()
    assert "no transcript: 2. Install the audio extra" in outcome.notes[0]
    assert [request.path for request in web_server.requests] == ["/feed"]


def test_a_missing_model_is_named_and_costs_no_episode(two_episodes, faster_whisper, settings, tmp_path):
    settings.FINAGENT_WHISPER_MODEL = str(tmp_path)
    assert "FINAGENT_WHISPER_MODEL" in poll_audio().errors[0]
    assert FeedItem.objects.filter(state="waiting", attempts=0).count() == 2


def test_only_so_much_sound_is_decoded(faster_whisper):
    samples = samples_of(wav(5), max_seconds=2)
    assert (len(samples), samples.dtype) == (2 * SAMPLE_RATE, "float32")
    assert samples[1000] == pytest.approx(0.5, abs=0.01)


def test_a_playlist_is_not_followed(faster_whisper, web_server):
    web_server.routes["/a.wav"] = Response(wav(1))
    playlist = f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{web_server.url}/a.wav\n#EXT-X-ENDLIST\n"
    with pytest.raises(UserError, match="not MP3"):
        samples_of(playlist.encode())
    assert web_server.requests == []
