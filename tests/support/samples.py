"""Things that a test may need and a checkout may lack: real sample files, and programs."""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
# Third parties' files, which are not distributed. With none named, this is a folder that does not exist.
SAMPLES = Path(os.environ.get("SAMPLE_DATA") or ROOT / "no-samples")


def skip_outside_ci(reason):
    if os.environ.get("CI"):
        pytest.fail(f"{reason}, and CI must not skip")
    pytest.skip(reason)


def program(name):
    return shutil.which(name) or skip_outside_ci(f"{name} is not installed")


@pytest.fixture(scope="session")
def samples():
    if not SAMPLES.is_dir():
        pytest.skip("SAMPLE_DATA does not name a folder of real samples")
    return SAMPLES
