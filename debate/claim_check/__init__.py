"""The claim check: code, not a model, decides whether a claim's figures and quotes are in its evidence."""

from debate.claim_check.check import ClaimResult, check_claim
from debate.claim_check.derivations import OPERATIONS, Derivation

__all__ = ["OPERATIONS", "ClaimResult", "Derivation", "check_claim"]
