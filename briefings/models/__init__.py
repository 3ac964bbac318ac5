from briefings.models.baselines import Baseline
from briefings.models.briefings import Briefing, Judgement
from briefings.models.deliveries import Delivery, Notice
from briefings.models.evaluations import Evaluation
from briefings.models.feedback import Feedback, Note, Receipt

__all__ = [
    "Baseline",
    "Briefing",
    "Delivery",
    "Evaluation",
    "Feedback",
    "Judgement",
    "Note",
    "Notice",
    "Receipt",
]
