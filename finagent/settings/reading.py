"""How a model reads documents."""

from finagent.settings import environment

FINAGENT_READER_SECTION_CHARACTERS = max(
    500, int(environment.number("FINAGENT_READER_SECTION_CHARACTERS", "40000"))
)
FINAGENT_READER_PARALLEL = max(1, int(environment.number("FINAGENT_READER_PARALLEL", "6")))
FINAGENT_READER_DEADLINE_SECONDS = float(environment.number("FINAGENT_READER_DEADLINE_SECONDS", "90"))
