from briefings.models.briefings import Briefing, Judgement
from briefings.models.deliveries import Delivery, Notice
from briefings.models.notes import Note

__all__ = ["Briefing", "Delivery", "Judgement", "Note", "Notice"]
