from debate.models.debates import Check, Debate, Lookup, Opinion, Pool, Verdict
from debate.models.events import AttentionSetting, HoldingEvent, Watch
from debate.models.questions import Question
from debate.models.theses import Crossing, Thesis, Tripwire

__all__ = [
    "AttentionSetting",
    "Check",
    "Crossing",
    "Debate",
    "HoldingEvent",
    "Lookup",
    "Opinion",
    "Pool",
    "Question",
    "Thesis",
    "Tripwire",
    "Verdict",
    "Watch",
]
