"""Parses Form 25-NSE, in which an exchange delists a security. Most are bonds that matured."""

import re

from research.documents.parsers.sec_xml import PUBLISHER, Submission, date_at, holds, text_at
from research.parsed import ComputedSignal, ParsedDocument

_SHARES = re.compile(r"\b(?:common|ordinary|capital stock|american deposit|beneficial interest)", re.I)
# "Warrants to purchase common stock" are not the stock.
_SOMETHING_ELSE = re.compile(r"\b(?:warrant|right|note|bond|debenture|preferred|consisting)", re.I)


def accepts(content: bytes, name: str) -> bool:
    return holds(content, "notificationOfRemoval")


def parse(content: bytes, name: str) -> ParsedDocument:
    submission = Submission(content, name)
    root = submission.roots["notificationOfRemoval"]
    issuer, security = text_at(root, "issuer/entityName"), text_at(root, "descriptionClassSecurity")
    signed = date_at(root, ".//signatureDate")
    notice = (
        f"{text_at(root, 'exchange/entityName')} gave notice{f' on {signed}' if signed else ''} "
        f"that it is removing from listing this security of {issuer}: {security.rstrip('.')}."
    )
    is_the_stock = any(_SHARES.search(_SOMETHING_ELSE.split(part)[0]) for part in security.split(";"))
    signal = ComputedSignal(notice, "risk", importance=1.0, direction=-1, material=True)
    return ParsedDocument(
        kind="filing",
        title=f"{issuer} Form 25-NSE: removal from listing",
        text=notice,
        publisher=PUBLISHER,
        external_id=submission.accession,
        form="25-NSE",
        published_at=submission.published_at(signed),
        cik=int(text_at(root, "issuer/cik")),
        company_name=issuer,
        signals=(signal,) if is_the_stock else (),
        needs_reading=False,
    )
