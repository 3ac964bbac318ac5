"""Parses Form 4, an insider's transactions, into one sentence for each kind."""

import re
from dataclasses import replace
from decimal import Decimal
from xml.etree.ElementTree import Element

from research.documents.parsers.limits import PastLimit
from research.documents.parsers.sec_xml import Submission, date_at, flag_at, holds, number_at, text_at
from research.ownership.insider_trades import Trade, classify, price_a_share, trade_signals
from research.parsed import ParsedDocument

MAX_ROWS = 1000
"""Transactions and footnotes together. Each footnote may bear on every transaction."""

_ROLES = {"isDirector": "director", "isTenPercentOwner": "10% owner"}


def accepts(content: bytes, name: str) -> bool:
    return holds(content, "ownershipDocument")


def parse(content: bytes, name: str) -> ParsedDocument:
    submission = Submission(content, name)
    root = submission.roots["ownershipDocument"]
    form, issuer = text_at(root, "documentType"), text_at(root, "issuer/issuerName")
    owner = root.findall("reportingOwner")[0]
    insider = text_at(owner, ".//rptOwnerName")
    signals = trade_signals(f"{insider} ({_role(owner)} of {issuer})", _trades(root))
    if form != "4":
        # An amendment or a year-end Form 5 reports trades again or late, so they are not news.
        signals = [
            replace(s, quote=f"Form {form}: {s.quote}", importance=s.importance / 2, material=False)
            for s in signals
        ]
    title = f"{issuer} Form {form}: {insider}"
    period = date_at(root, "periodOfReport")
    lines = [signal.quote for signal in signals] or [f"It reports no transaction as of {period}."]
    symbol = re.split(r"[,;\s]", text_at(root, "issuer/issuerTradingSymbol").upper())[0]
    return ParsedDocument(
        kind="filing",
        title=title,
        text="\n".join([title, *lines]),
        publisher=insider,
        external_id=submission.accession,
        form=form,
        period=period,
        published_at=submission.published_at(date_at(root, "ownerSignature/signatureDate")),
        ticker="" if symbol in {"NONE", "N/A", "NA"} else symbol,
        cik=int(text_at(root, "issuer/issuerCik")),
        company_name=issuer,
        signals=tuple(signals),
        needs_reading=False,
    )


def _role(owner: Element) -> str:
    roles = [text_at(owner, ".//officerTitle") or ("officer" if flag_at(owner, ".//isOfficer") else "")]
    roles += [role for tag, role in _ROLES.items() if flag_at(owner, f".//{tag}")]
    named = ["officer" if role.lower().startswith("see remark") else role for role in roles if role]
    return " and ".join(named) or "insider"


def _trades(root: Element) -> list[Trade]:
    footnotes = {note.get("id"): text_at(note, ".") for note in root.iter("footnote")}
    rows = [*root.iter("nonDerivativeTransaction"), *root.iter("derivativeTransaction")]
    if len(rows) + len(footnotes) > MAX_ROWS:
        raise PastLimit(f"The form has more than {MAX_ROWS:,} rows and footnotes. Use the SEC's own copy.")
    cited = {mark.get("id") for mark in root.iter("footnoteId")}
    general = [text_at(root, "remarks"), *(text for key, text in footnotes.items() if key not in cited)]
    plan_box = flag_at(root, "aff10b5One")
    trades = []
    for row in rows:
        notes = [*(footnotes.get(mark.get("id"), "") for mark in row.iter("footnoteId")), *general]
        is_derivative = row.tag == "derivativeTransaction"
        code = text_at(row, ".//transactionCode")
        acquired = text_at(row, ".//transactionAcquiredDisposedCode") == "A"
        security, shares = text_at(row, "securityTitle"), number_at(row, ".//transactionShares") or Decimal(0)
        price = number_at(row, ".//transactionPricePerShare") or Decimal(0)
        trades.append(
            Trade(
                kind=classify(code, acquired, notes, plan_box=plan_box, is_derivative=is_derivative),
                security=security,
                is_derivative=is_derivative,
                day=date_at(row, "transactionDate"),
                shares=shares,
                price=price_a_share(price, shares, security, notes),
                held_after=number_at(row, ".//sharesOwnedFollowingTransaction"),
                account=text_at(row, "ownershipNature"),
            )
        )
    return trades
