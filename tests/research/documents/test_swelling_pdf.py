import zlib

import pytest

from audit.base.errors import UserError
from research.documents.parsers import parse


def pdf_with(padding_mb):
    packer = zlib.compressobj(1)
    stream = packer.compress(b"BT /F 12 Tf 20 700 Td (Revenue rose 18% in the quarter.) Tj ET")
    stream += b"".join(packer.compress(b" " * 10**6) for _ in range(padding_mb)) + packer.flush()
    return (
        b"%%PDF-1.4\n1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj\n"
        b"2 0 obj <</Type/Pages/Count 1/Kids[3 0 R]>> endobj\n"
        b"3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R"
        b"/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>> endobj\n"
        b"4 0 obj <</Length %d/Filter/FlateDecode>> stream\n%b\nendstream endobj\n"
        b"trailer <</Root 1 0 R>>\n%%%%EOF"
    ) % (len(stream), stream)


def test_a_pdf_that_swells_is_refused_and_the_next_one_is_read():
    with pytest.raises(UserError, match=r"note.pdf could not be unpacked in 400 MB"):
        parse(pdf_with(padding_mb=500), "note.pdf")
    assert parse(pdf_with(padding_mb=5), "note.pdf").text == "Revenue rose 18% in the quarter."
