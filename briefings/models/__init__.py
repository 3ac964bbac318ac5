from briefings.models.baselines import Baseline
from briefings.models.briefings import Briefing, Judgement
from briefings.models.deliveries import Delivery, Notice
from briefings.models.feedback import Feedback
from briefings.models.notes import Note

__all__ = ["Baseline", "Briefing", "Delivery", "Feedback", "Judgement", "Note", "Notice"]
