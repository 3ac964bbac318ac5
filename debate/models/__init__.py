from debate.models.debates import Check, Debate, Lookup, Opinion, Pool, Verdict

__all__ = ["Check", "Debate", "Lookup", "Opinion", "Pool", "Verdict"]
