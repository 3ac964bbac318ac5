from briefings.models.briefings import Briefing, Judgement
from briefings.models.deliveries import Delivery, ExportedDate, Notice
from briefings.models.quality import Baseline, Evaluation, Feedback, Note, Receipt

__all__ = [
    "Baseline",
    "Briefing",
    "Delivery",
    "Evaluation",
    "ExportedDate",
    "Feedback",
    "Judgement",
    "Note",
    "Notice",
    "Receipt",
]
