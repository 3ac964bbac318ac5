from debate.models.debates import Check, Debate, Lookup, Opinion, Pool, Verdict
from debate.models.theses import Crossing, Thesis, Tripwire

__all__ = ["Check", "Crossing", "Debate", "Lookup", "Opinion", "Pool", "Thesis", "Tripwire", "Verdict"]
