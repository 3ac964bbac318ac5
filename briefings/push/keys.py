"""The key pair that signs Web Push requests (VAPID). Every subscription is tied to it."""

import os
from base64 import urlsafe_b64encode
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile

from django.conf import settings

from audit.base.errors import UserError


def private_key_path() -> Path:
    return settings.FINAGENT_HOME / "web_push_key.pem"


def ensure_web_push_keys() -> str:
    """Makes the pair if there is none. Returns the public key, as a browser takes it."""
    from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
    from py_vapid import Vapid

    path = private_key_path()
    if not path.exists():
        fresh = Vapid()
        fresh.generate_keys()
        _write_once(path, fresh.private_pem())
    try:
        public_key = Vapid.from_pem(path.read_bytes()).public_key
    except (OSError, ValueError):
        raise UserError(
            f"{path} cannot be read. Restore it, or delete it and add each phone again."
        ) from None
    point = public_key.public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
    return urlsafe_b64encode(point).rstrip(b"=").decode()


def _write_once(path: Path, content: bytes) -> None:
    """Writes a private file atomically, unless another process has already created it."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with NamedTemporaryFile(dir=path.parent, buffering=0) as draft, suppress(FileExistsError):
        draft.write(content)
        os.link(draft.name, path)
