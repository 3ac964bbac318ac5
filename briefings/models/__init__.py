from briefings.models.briefings import Briefing, Judgement

__all__ = ["Briefing", "Judgement"]
