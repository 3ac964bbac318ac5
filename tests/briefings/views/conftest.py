import pytest

from briefings.models import Briefing
from tests.support.commands import run_json
from tests.support.holdings import hold_with_results


@pytest.fixture
def briefing():
    """By the rules analysts, so unjudged."""
    hold_with_results()
    run_json("brief")
    return Briefing.objects.get()
