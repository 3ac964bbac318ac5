"""Models, their keys and the budget."""

from audit.model_io import SLOTS
from finagent.settings import environment

FINAGENT_DAILY_BUDGET_USD = environment.number("FINAGENT_DAILY_BUDGET_USD", "2.00")

FINAGENT_MODEL = environment.words("FINAGENT_MODEL")
FINAGENT_SLOT_MODELS = {slot: environment.words(f"FINAGENT_MODEL_{slot.upper()}") for slot in SLOTS}
FINAGENT_LOCAL_MODELS = environment.words("FINAGENT_LOCAL_MODELS")
FINAGENT_MODEL_PRICES = environment.words("FINAGENT_MODEL_PRICES")

ANTHROPIC_API_KEY = environment.secret("ANTHROPIC_API_KEY")
ANTHROPIC_BASE_URL = environment.text("ANTHROPIC_BASE_URL")
OPENAI_API_KEY = environment.secret("OPENAI_API_KEY")
OPENAI_BASE_URL = environment.text("OPENAI_BASE_URL")
GEMINI_API_KEY = environment.secret("GEMINI_API_KEY")
GEMINI_BASE_URL = environment.text("GEMINI_BASE_URL")

LANGFUSE_PUBLIC_KEY = environment.text("LANGFUSE_PUBLIC_KEY")
LANGFUSE_SECRET_KEY = environment.secret("LANGFUSE_SECRET_KEY")
LANGFUSE_BASE_URL = (
    environment.text("LANGFUSE_BASE_URL") or environment.text("LANGFUSE_HOST", "https://cloud.langfuse.com")
).rstrip("/")
LANGFUSE_TRACING_ENVIRONMENT = environment.text("LANGFUSE_TRACING_ENVIRONMENT", "finance-agent")
