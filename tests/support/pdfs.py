"""Makes small PDFs of plain text."""


def pdf_of(pages):
    """A page is its lines, or a list of (x, y, words) for words in set places."""
    kids = " ".join(f"{3 + 2 * at} 0 R" for at in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>"]
    font = "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    for page in pages:
        if isinstance(page, str):
            shown = "12 TL 20 770 Td " + " ".join(f"({_escaped(line)}) '" for line in page.splitlines())
        else:
            shown = " ".join(f"1 0 0 1 {x} {y} Tm ({_escaped(words)}) Tj" for x, y, words in page)
        stream = f"BT /F 9 Tf {shown} ET"
        objects += [
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents {len(objects) + 2} 0 "
            f"R/Resources{font}>>",
            f"<</Length {len(stream)}>> stream\n{stream}\nendstream",
        ]
    body = "".join(f"{number} 0 obj {each} endobj\n" for number, each in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer <</Root 1 0 R>>\n%%EOF".encode()


def _escaped(words):
    return words.replace("(", r"\(").replace(")", r"\)")
