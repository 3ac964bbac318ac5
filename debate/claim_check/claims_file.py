"""Reads the input of `verify-claims`: JSON lines, or one JSON array, of claims with their evidence."""

import json
import re
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from audit.base.errors import UserError
from debate.claim_check.derivations import EXPRESSION, OPERATIONS, Derivation

SHAPE = '{"claim": "...", "evidence": ["..."]}'
OTHER_NAMES = {
    "sum": "add addition plus total +",
    "difference": "diff subtract subtraction minus change delta -",
    "product": "multiply multiplication mul times * x",
    "ratio": "divide division div quotient /",
    "percent_of": "percent percentage percentage_of pct pct_of share proportion margin",
    "percent_change": "percentage_change pct_change %_change growth growth_rate percent_growth change_ratio",
    "average": "avg mean",
}
OPERATION_NAMED = {name: key for key, names in OTHER_NAMES.items() for name in (key, *names.split())}
# What may lie between claims: space, commas, comment lines and Markdown fences.
BETWEEN = re.compile(r"(?:[\s\ufeff,]|(?:#|//|```).*)*+")


@dataclass(frozen=True)
class Claim:
    text: str
    evidence: tuple[str, ...]
    derivations: tuple[Derivation, ...]
    subject: str


def read_claims(text: str) -> list[Claim]:
    decoder = json.JSONDecoder(parse_float=_as_written, parse_int=str, strict=False)
    text = re.sub(r"\r\n?", "\n", text).rstrip().removesuffix("```").rstrip()
    position = _skip(text, 0)
    if text.startswith("[", position) and text.endswith("]"):
        text, position = text[:-1], position + 1
    claims = []
    while (position := _skip(text, position)) < len(text):
        try:
            entry, end = decoder.raw_decode(text, position)
            claims.append(_claim(entry))
        except (ValueError, RecursionError) as error:
            line = text.count("\n", 0, position) + 1
            raise UserError(f"Line {line}: {_cause(error)}. Write each line like {SHAPE}.") from None
        position = end
    return claims


def _as_written(number: str) -> str:
    """Keeps a JSON number's digits, since 94.0 is more precise than 94. Only an exponent is expanded."""
    return f"{Decimal(repr(float(number))):f}" if "e" in number.lower() else number


def _skip(text: str, position: int) -> int:
    match = BETWEEN.match(text, position)
    return match.end() if match else position


def _cause(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"this is not valid JSON ({error.msg.removesuffix(' at')})"
    return "this is nested too deeply" if isinstance(error, RecursionError) else str(error)


def _claim(entry: Any) -> Claim:
    if not isinstance(entry, dict):
        raise ValueError("this is not a JSON object")
    fields = {key.strip().lower(): value for key, value in entry.items()}
    if not isinstance(fields.get("claim"), str):
        raise ValueError('"claim" is missing or is not text')
    if "evidence" not in fields:
        raise ValueError('"evidence" is missing')
    items = _listed(fields["evidence"])
    evidence = [item.get("text", item) if isinstance(item, dict) else item for item in items]
    if not all(isinstance(item, str) for item in evidence):
        raise ValueError('"evidence" must be a list of texts')
    derivations = map(_derivation, _listed(fields.get("derivation") or fields.get("derivations")))
    return Claim(fields["claim"], tuple(evidence), tuple(derivations), str(fields.get("subject") or ""))


def _listed(value: Any) -> list[Any]:
    if isinstance(value, list):
        return value
    return [] if value is None else [value]


def _derivation(entry: Any) -> Derivation:
    if isinstance(entry, str):
        return Derivation(EXPRESSION, (entry,))
    if not isinstance(entry, dict):
        raise ValueError('"derivation" must be arithmetic, or have an "operation" and "operands"')
    if isinstance(entry.get(EXPRESSION), str):
        return Derivation(EXPRESSION, (entry[EXPRESSION],))
    name = re.sub(
        r"(?<=\S)[ -](?=\w)", "_", str(entry.get("operation") or entry.get("op") or "").strip().lower()
    )
    if name not in OPERATION_NAMED:
        raise ValueError(f"the operation {name[:40]!r} is not one of {', '.join(OPERATIONS)}")
    operands = entry.get("operands")
    if not isinstance(operands, list) or not all(isinstance(operand, str) for operand in operands):
        raise ValueError('"operands" must be a list of figures')
    return Derivation(OPERATION_NAMED[name], tuple(operands))
