"""The systemd units, as systemd reads them."""

import shutil
import subprocess
import sys

import pytest

from finagent.management.commands.serve import PARTS
from tests.support.samples import ROOT, program

UNITS = [f"finagent@{part}.service" for part in ("web", *PARTS)]


@pytest.fixture
def units(tmp_path):
    """`verify` wants the program to exist, and here it is not in /opt."""
    folder = shutil.copytree(ROOT / "deploy", tmp_path / "deploy")
    template = folder / "finagent@.service"
    template.write_text(template.read_text().replace("/opt/finagent/.venv/bin/finagent", sys.executable))
    return folder


def verify(folder):
    names = [*UNITS, "finagent.target", "finagent-morning.timer"]
    command = [program("systemd-analyze"), "verify", "--man=no", *(str(folder / name) for name in names)]
    result = subprocess.run(command, capture_output=True, text=True)
    return result.returncode, [line for line in result.stderr.splitlines() if "finagent" in line]


def test_systemd_accepts_every_unit_without_a_warning(units):
    assert verify(units) == (0, [])


def test_a_mistake_in_one_parts_own_settings_would_be_seen(units):
    (units / "finagent@models.service.d/part.conf").write_text("[Service]\nMemoryMax=plenty\n")
    assert "plenty" in verify(units)[1][0]


def test_the_target_starts_every_part():
    target = (ROOT / "deploy/finagent.target").read_text()
    assert [unit for unit in UNITS if unit not in target] == []
