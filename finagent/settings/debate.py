"""What is debated, and how large and how long a debate may be."""

from finagent.settings import environment

FINAGENT_DEBATE_DEADLINE_SECONDS = float(environment.number("FINAGENT_DEBATE_DEADLINE_SECONDS", "120"))
FINAGENT_POOL_TOKENS = int(environment.number("FINAGENT_POOL_TOKENS", "6000"))
FINAGENT_PERSONA_MAX_TOKENS = int(environment.number("FINAGENT_PERSONA_MAX_TOKENS", "2500"))
FINAGENT_DRILL_IN = environment.flag("FINAGENT_DRILL_IN", default=True)
FINAGENT_SENSITIVITY = environment.choice("FINAGENT_SENSITIVITY", "normal", ("low", "normal", "high"))
