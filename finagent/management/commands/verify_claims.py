import sys
from argparse import ArgumentParser
from dataclasses import asdict
from pathlib import Path
from typing import Any

from audit.base.errors import UserError
from audit.base.text import one_line
from debate.claim_check import check_claim
from debate.claim_check.claims_file import read_claims
from finagent.management import base
from research.decoding import decode

MAX_BYTES = 50_000_000


class Command(base.Command):
    help = "Run the claim check on a file of claims."
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "file", help="JSON lines with claim, evidence and an optional derivation; - for standard input"
        )

    def run(self, **options: Any) -> base.Result:
        claims = read_claims(decode(_content(options["file"])))
        results = [check_claim(c.text, c.evidence, c.derivations, c.subject) for c in claims]
        lines = []
        for claim, result in zip(claims, results, strict=True):
            lines.append(f"{'stands' if result.stands else 'STRUCK'}  {one_line(claim.text[:300])}")
            if not result.stands:
                lines.append(f"        {one_line(result.reason[:300])}")
            elif result.doubt:
                lines.append(f"        in doubt: {one_line(result.doubt[:300])}")
        doubted = sum(bool(result.doubt) for result in results)
        in_doubt = f", {doubted} of them in doubt" if doubted else ""
        lines.append(f"{sum(result.stands for result in results)} of {len(results)} stand{in_doubt}.")
        return base.Result([asdict(result) for result in results], "\n".join(lines))


def _content(name: str) -> bytes:
    try:
        with sys.stdin.buffer if name == "-" else Path(name).expanduser().open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise UserError(f"Cannot read {name}: {error.strerror}. Check the path.") from None
    if len(content) > MAX_BYTES:
        raise UserError(f"{name} is larger than {MAX_BYTES // 10**6} MB. Split it into smaller files.")
    return content
