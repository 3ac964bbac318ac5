from briefings.models.briefings import Briefing, Judgement
from briefings.models.deliveries import Delivery, Notice

__all__ = ["Briefing", "Delivery", "Judgement", "Notice"]
