"""A run loads and builds only what it needs."""

import re

from debate.models import Check
from tests.support.commands import run_json, run_process
from tests.support.holdings import hold, hold_with_results


def test_a_debate_on_claude_alone_loads_no_other_heavy_library(panel, model_server):
    hold_with_results()
    done = run_process("brief", "ACME", **model_server.environment, PYTHONPROFILEIMPORTTIME="1")
    assert done.returncode == 0 and panel.asked["judge"][0].temperature == 0
    loaded = set(re.findall(r"\| +(\w+)", done.stderr))
    assert loaded & {"anthropic", "litellm", "openai", "aiohttp", "pandas", "edgar"} == {"anthropic"}


def test_a_quiet_look_values_the_position_only_for_a_tripwire():
    hold()

    def measures():
        run_json("brief")
        return set(Check.objects.latest("pk").measures)

    assert measures() == {"close", "drawdown_pct"}
    run_json("thesis", "add", "ACME", "weight below 5%")
    assert measures() == {"close", "drawdown_pct", "weight_pct"}
