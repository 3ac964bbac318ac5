"""Made-up input for every reader. Each shape takes a scale: 1 is the size that the owner usually meets."""

import json
from collections.abc import Callable
from datetime import date, timedelta
from itertools import product
from string import ascii_uppercase

Shape = Callable[[int], str]

COVER = "<p>SECURITIES AND EXCHANGE COMMISSION</p><p>FORM 10-K</p>"


def times(count: int, piece: Callable[[int], str]) -> str:
    return "".join(map(piece, range(count)))


def said(number: int) -> str:
    return (
        f"Acme Robotics said revenue rose {number % 40}% to ${number}.5 million in the quarter. "
        f"The company opened plant {number} beside one of Boltworks. Its staff moved there in the spring. "
    )


def filing(scale: int) -> str:
    cell = '<td style="padding:2px 1pt;text-align:right;vertical-align:bottom"><span>{}</span></td>'

    def block(number: int) -> str:
        rows = times(5, lambda row: f"<tr>{cell.format('Revenue')}{cell.format(number + row) * 3}</tr>")
        return f"<div>{said(number)}</div><table>{rows}</table>"

    return f"<html><body>{COVER}{times(1000 * scale, block)}</body></html>"


def page(scale: int) -> str:
    return f"<html><body><article>{times(200 * scale, lambda n: f'<p>{said(n)}</p>')}</article></body></html>"


def transcript(scale: int) -> str:
    speakers = ("Operator", "Finance Chief", "Bank Analyst")
    return times(300 * scale, lambda n: f"{speakers[n % 3]}: {said(n)}\n")


def mail(scale: int) -> str:
    return f"From: news@example.com\nSubject: The week\nContent-Type: text/html\n\n{page(scale)}"


def nested_mail(depth: int) -> str:
    parts = times(depth, lambda n: f'Content-Type: multipart/mixed; boundary="b{n}"\n\n--b{n}\n')
    return f"From: news@example.com\nSubject: The week\n{parts}\n{said(1)}"


def feed(items: str) -> str:
    return f"<rss><channel><title>The week</title>{items}</channel></rss>"


def entry(number: int, body: str) -> str:
    return f"<item><title>Issue {number}</title><description><![CDATA[{body}]]></description></item>"


def captions(cues: int, seconds_apart: int) -> str:
    return times(cues, lambda n: f"{n}\n{n * seconds_apart},0 --> {n * seconds_apart},9\n{said(n)}\n\n")


def pdf(pages: int) -> str:
    def sheet(number: int) -> str:
        lines = times(20, lambda line: f"({said(number * 20 + line)}) '\n")
        text = f"BT /F 5 Tf 12 TL 20 700 Td\n{lines}ET"
        return (
            f"{3 + 2 * number} 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]"
            "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
            f"/Contents {4 + 2 * number} 0 R>> endobj\n"
            f"{4 + 2 * number} 0 obj <</Length {len(text)}>> stream\n{text}\nendstream endobj\n"
        )

    kids = times(pages, lambda number: f"{3 + 2 * number} 0 R ")
    return (
        "%PDF-1.4\n1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj\n"
        f"2 0 obj <</Type/Pages/Count {pages}/Kids[{kids}]>> endobj\n"
        f"{times(pages, sheet)}trailer <</Root 1 0 R>>\n%%EOF"
    )


def form4(body: str) -> str:
    return (
        "<ownershipDocument><documentType>4</documentType><issuer><issuerCik>1</issuerCik>"
        "<issuerTradingSymbol>ACME</issuerTradingSymbol></issuer>"
        f"<reportingOwner><rptOwnerName>A director</rptOwnerName></reportingOwner>{body}</ownershipDocument>"
    )


def trade(number: int) -> str:
    return (
        f"<nonDerivativeTransaction><securityTitle>Class {number}</securityTitle>"
        "<transactionDate>2025-08-01</transactionDate><transactionCode>S</transactionCode>"
        "<transactionShares>100</transactionShares><transactionPricePerShare>9</transactionPricePerShare>"
        f'</nonDerivativeTransaction><footnote id="F{number}">A weighted average price.</footnote>'
    )


def form13f(rows: int) -> str:
    def row(number: int) -> str:
        return (
            f"<infoTable><nameOfIssuer>Issuer {number}</nameOfIssuer><cusip>{number:06}109</cusip>"
            f"<value>{number + 5000}</value><sshPrnamt>100</sshPrnamt></infoTable>"
        )

    return f"<informationTable>{times(rows, row)}</informationTable>"


def holdings(count: int) -> str:
    tickers = list(map("".join, product(ascii_uppercase, repeat=3)))
    return "Symbol,Quantity\n" + times(count, lambda n: f"Q{tickers[n]},{n + 1}\n")


def prices(days: int) -> str:
    return "Date,Close\n" + times(
        days, lambda n: f"{date(2025, 8, 1) - timedelta(days=n)},{100 + n % 7}.25\n"
    )


def claims(count: int) -> str:
    return times(count, lambda n: json.dumps({"claim": said(n)[:70], "evidence": [said(n)]}) + "\n")


def reply(signals: int) -> str:
    return json.dumps(
        {"signals": [{"quote": said(n), "type": "fact", "confidence": 1} for n in range(signals)]}
    )


WITHIN_LIMITS: dict[str, Shape] = {
    "filing.htm": filing,
    "filing in one paragraph.htm": lambda scale: f"<html>{COVER}<p>{times(1000 * scale, said)}</html>",
    "web page.html": page,
    "transcript.txt": transcript,
    "text.txt": lambda scale: times(500 * scale, lambda n: f"{said(n)}\n"),
    "text in one line.txt": lambda scale: times(500 * scale, said),
    "text with no full stop.txt": lambda scale: times(
        2000 * scale, lambda n: f"and plant {n} sold more " * 4 + "\n"
    ),
    "report.pdf": lambda scale: pdf(30 * scale),
    "letter.eml": mail,
    "feed.xml": lambda scale: feed(times(20 * scale, lambda n: entry(n, f"<p>{said(n)}</p>" * 20))),
    "captions.srt": lambda scale: captions(1000 * scale, 4),
    "captions all at one time.srt": lambda scale: captions(1000 * scale, 0),
    "Form 4.xml": lambda scale: form4(times(30 * scale, trade)),
    "13F.xml": lambda scale: form13f(2000 * scale),
    "positions.holdings": lambda scale: holdings(200 * scale),
    "daily.prices": lambda scale: prices(2000 * scale),
    "file.claims": lambda scale: claims(100 * scale),
    "model.reply": lambda scale: reply(100 * scale),
}
"""By file name, whose ending chooses the reader."""

PAST_LIMITS: dict[str, Callable[[], str]] = {
    "too large.txt": lambda: "a" * 51_000_000,
    "too much text.txt": lambda: said(1) * 100_000,
    "too many pages.pdf": lambda: pdf(1001),
    "too many tags.htm": lambda: f"<html>{COVER}{'<p>a' * 5_000_000}",
    "too many rows in a Form 4.xml": lambda: form4(times(5000, trade)),
    "nested filing.htm": lambda: f"<html>{COVER}{'<div>' * 200_000}Text",
    "nested page.html": lambda: f"<html>{'<div>' * 200_000}Text",
    "nested letter.eml": lambda: nested_mail(20_000),
    "nested feed entry.xml": lambda: feed(entry(1, "<div>" * 200_000 + "Text")),
    "nested Form 4.xml": lambda: form4("<a>" * 200_000 + "</a>" * 200_000),
    "nested captions.json": lambda: '{"segments":' + "[" * 200_000,
    "too many lines.holdings": lambda: "Symbol,Quantity\n" + "ACME,1\n" * 1_000_000,
    "nested.holdings": lambda: "<FlexQueryResponse>" + "<a>" * 200_000,
    "one line.prices": lambda: "Date,Close," * 900_000,
    "nested.prices": lambda: '{"chart":' + "[" * 200_000,
    "nested.claims": lambda: '{"claim":' + "[" * 200_000,
    "too long.reply": lambda: reply(50_000),
    "nested.reply": lambda: '{"signals":' * 20_000 + "1" + "}" * 20_000,
}
