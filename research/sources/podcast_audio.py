"""Transcribes episodes that have no published transcript, on this machine with faster-whisper."""

import io
from datetime import datetime, timedelta
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from django.conf import settings

from audit.base import locks
from audit.base.errors import UserError
from research.documents.parsers.captions import Cue, from_cues
from research.downloads import AUDIO, download
from research.errors import SourceError
from research.fetches import refresh
from research.models import Feed, FeedItem
from research.parsed import ParsedDocument
from research.sources import feed_items
from research.sources.source import Outcome, Source

MAX_SECONDS = 2 * 3600
PATIENCE = timedelta(days=14)
"""An episode that has waited this long is no longer worth the work."""
SAMPLE_RATE = 16_000

_IDENTITY = ("whisper", "audio", "")
# FFmpeg also reads playlists, and would open the files and addresses that they name.
_AUDIO_ONLY = {"format_whitelist": "mp3,mov,aac,ogg,wav,flac", "protocol_whitelist": "none"}


def sources(now: datetime, eager: bool) -> list[Source]:
    """Returns the audio Source if any feed is followed, since this same poll may find the first episode."""
    return [Source("audio", "podcasts", partial(_poll, now), _IDENTITY)] if Feed.objects.exists() else []


def _poll(now: datetime) -> Outcome:
    """Transcribes one waiting episode. Only one per poll, since each takes minutes."""
    waiting = FeedItem.objects.filter(state=FeedItem.State.WAITING, transcripts=[]).exclude(audio="")
    waiting.filter(found_at__lt=now - PATIENCE).update(state=FeedItem.State.SKIPPED, body="")
    if not (item := waiting.order_by("attempts", "-published_at").first()):
        return Outcome()
    if not find_spec("faster_whisper"):
        remedy = "Install the audio extra: .venv/bin/pip install -r requirements/audio.txt"
        return Outcome(notes=(f"Episodes with audio but no transcript: {waiting.count()}. {remedy}",))
    with (settings.FINAGENT_HOME / "transcribing.lock").open("w") as lock:
        if not locks.try_lock(lock):
            return Outcome(notes=("Another poll is transcribing an episode.",))
        failure = refresh(*_IDENTITY, partial(_take, item), max_age=timedelta(0))
    notes = (f"Episodes still to transcribe, one a poll: {left}.",) if (left := waiting.count()) else ()
    return Outcome(Outcome.of(failure).errors, notes)


def _take(item: FeedItem) -> dict[str, Any]:
    model = _load_model()  # First, so that a missing model costs the episode no attempt.
    if error := feed_items.take(
        item, lambda item: transcribe(download(item.audio, limits=AUDIO).content, model)
    ):
        raise SourceError(error)
    return {"episode": item.title}


def _load_model() -> Any:
    from faster_whisper import WhisperModel

    name = settings.FINAGENT_WHISPER_MODEL
    try:
        return WhisperModel(
            str(Path(name).expanduser()),
            device="cpu",
            compute_type="int8",
            download_root=str(settings.FINAGENT_HOME / "whisper"),
        )
    except Exception as error:
        raise SourceError(
            f"The speech model {name!r} could not be loaded ({type(error).__name__}). "
            "Set FINAGENT_WHISPER_MODEL to a model's name or folder."
        ) from error


def transcribe(audio: bytes, model: Any) -> ParsedDocument:
    # Without the filter, Whisper makes up words during music and silence.
    segments, _ = model.transcribe(samples_of(audio), beam_size=1, vad_filter=True)
    parsed = from_cues((Cue(segment.start, segment.text) for segment in segments), "")
    if not parsed.text:
        raise UserError("No speech was heard in its audio.")
    return parsed


def samples_of(audio: bytes, max_seconds: float = MAX_SECONDS) -> Any:
    """Decodes the first `max_seconds` into samples for Whisper. A small file can hold days of sound."""
    import av
    import numpy

    resampler = av.AudioResampler(format="s16", layout="mono", rate=SAMPLE_RATE)
    most, sound = int(max_seconds * SAMPLE_RATE), bytearray()
    try:
        with av.open(io.BytesIO(audio), "r", options=_AUDIO_ONLY, metadata_errors="ignore") as container:
            for frame in container.decode(audio=0):
                sound += b"".join(piece.to_ndarray().tobytes() for piece in resampler.resample(frame))
                if len(sound) >= 2 * most:
                    break
    except (av.FFmpegError, IndexError):
        if not sound:  # Many an MP3 ends on a broken frame.
            raise UserError("Its audio is not MP3, M4A, AAC, Ogg, WAV or FLAC.") from None
    return numpy.frombuffer(sound, numpy.int16)[:most] / numpy.float32(32768)
