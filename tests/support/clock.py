"""Sets the product's clock, which then runs on."""

from datetime import UTC, datetime

import pytest
import time_machine

from finagent.management.base import moment


@pytest.fixture
def clock():
    """`clock("2026-03-10T07:00")` moves there, in New York, and returns that time."""
    with time_machine.travel(datetime.now(UTC).timestamp()) as traveller:

        def move(when):
            when = moment(when) if isinstance(when, str) else when
            traveller.move_to(when.timestamp())
            return when

        yield move
