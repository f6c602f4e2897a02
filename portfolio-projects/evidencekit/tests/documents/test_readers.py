import gzip
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st
from reportlab.pdfgen.canvas import Canvas

from evidencekit.core.decoding import decode
from evidencekit.documents import Document, read_bytes
from evidencekit.retrieval.passages import passages_of


def read(name, content):
    return read_bytes(content.encode() if isinstance(content, str) else content, f"file:///{name}")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("退款期限为七天。", name) for name in ("gbk", "utf-16", "utf-16-be", "utf-8-sig", "utf-32")]
    + [("Café prices rose – to €5.", "cp1252"), ("Plain words here.", "utf-16-le")],
)
def test_text_is_read_in_the_encodings_that_people_use(text, encoding):
    assert read("a.txt", f"{text}\r\n".encode(encoding)).text == text


@pytest.mark.parametrize(
    ("name", "table"),
    [
        ("a.html", "<table><tr><th>Item<th>Min<th>Max<tr><td>Bolt<td><td>9</table>"),
        ("a.md", "| Item | Min | Max |\n|---|---|---|\n| Bolt | | 9 |"),
        ("a.rst", "====  ===  ===\nItem  Min  Max\n====  ===  ===\nBolt       9\n====  ===  ==="),
        (
            "a.rst",
            "+------+-----+-----+\n| Item | Min | Max |\n+======+=====+=====+\n| Bolt |     | 9   |\n+------+-----+-----+",
        ),
        ("a.txt", "Item\tMin\tMax\nBolt\t\t9"),
    ],
)
def test_an_empty_cell_keeps_the_others_in_their_columns(name, table):
    assert [passage.reading for passage in passages_of(read(name, table))] == ["Item: Bolt; Max: 9"]


def test_a_cell_that_spans_rows_is_in_each():
    table = "<table><tr><th>Kind<th>Size<tr><td rowspan=2>Bolt<td>1<tr><td>2</table>"
    assert passages_of(read("a.html", table))[1].reading == "Kind: Bolt; Size: 2"


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.html", "<h1>Guide</h1><h2>Use</h2><pre>if x:\n    go()</pre>"),
        ("a.md", "# Guide\n## Use\n```\nif x:\n    go()\n```"),
        ("a.rst", "Guide\n=====\n\nUse\n---\n\n.. code-block:: python\n\n if x:\n    go()"),
    ],
)
def test_code_and_heading_paths_are_kept(name, source):
    (passage,) = passages_of(read(name, source))
    assert passage.section == ["Guide", "Use"] and "if x:\n    go()" in passage.text


def test_a_definition_ends_with_its_list():
    page = "<h1>API</h1><dl><dt>run()</dt><dd>Starts it.</dd></dl><p>See the guide.</p>"
    assert [passage.section for passage in passages_of(read("a.html", page))] == [["API", "run()"], ["API"]]


def pdf(**options):
    stream = io.BytesIO()
    canvas = Canvas(stream, **options)
    canvas.drawString(72, 700, "First page.")
    canvas.showPage()
    for y, row in ((700, ("Item", "Min", "Max")), (682, ("Nut", "1", "4")), (664, ("Bolt", "", "9"))):
        for column, cell in enumerate(row):
            canvas.drawString(72 + 120 * column, y, cell)
    canvas.save()
    return stream.getvalue()


def test_a_pdf_table_keeps_its_page_and_columns():
    last = passages_of(read("a.pdf", pdf()))[-1]
    assert (last.page, last.reading) == (2, "Item: Bolt; Max: 9")


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("a.pdf", lambda: pdf(encrypt="secret"), "encrypted"),
        ("a.pdf", lambda: pdf()[:200], "corrupt"),
        ("a.txt", lambda: bytes(range(256)) * 4, "binary"),
        ("a.txt.gz", lambda: gzip.compress(b" " * 101 * 2**20, 1), "too_large"),
        ("a.md", lambda: b"\n", "empty"),
    ],
)
def test_an_unreadable_file_gets_a_named_reason(name, content, reason):
    assert read(name, content()).reason == reason


PIECES = [
    "<p>",
    "</p>",
    "<table>",
    "<tr>",
    "<td rowspan=2>",
    "<th>",
    "<dl>",
    "<dt>",
    "</dl>",
    "<h2>",
    "<pre>",
    "<br>",
    "&#1;",
    "&#xffff;",
    "\n",
    "\n\n",
    "# ",
    "|",
    "---",
    "===  ===",
    "+---+",
    "::",
    "```",
    "\t",
    " ",
    "Word. ",
    "中文。",
    "x" * 800,
]


@given(st.sampled_from(["a.html", "a.md", "a.rst", "a.txt"]), st.lists(st.sampled_from(PIECES), max_size=40))
def test_any_markup_is_read_and_every_passage_is_in_the_snapshot(name, pieces):
    document = read(name, "".join(pieces))
    if isinstance(document, Document):
        assert all(passage.text in document.text for passage in passages_of(document))
    else:
        assert document.reason in ("empty", "binary"), document


def test_a_superscript_or_a_struck_price_does_not_make_a_false_figure():
    assert (
        read("a.html", "<p>10<sup>6</sup> litres cost <del>$20</del> $15 on the 2<sup>nd</sup>.").text
        == "10^6 litres cost $15 on the 2nd."
    )


@pytest.mark.parametrize(
    ("data", "label", "ending"),
    [
        (("An English line.\n" * 300 + "联系人：王小明").encode("gbk"), None, "联系人：王小明"),
        ("退款期限为七天。".encode() + b"\xff", "utf-8", "七天。\ufffd"),
        ("退款期限为七天。".encode(), "gb2312", "七天。"),
        ("退款期限为七天。".encode("gbk"), "iso-8859-1", "七天。"),
        (b"Price: \xa35", "iso-8859-1", "£5"),
        ("Привет, мир".encode("cp866"), "ibm866", "мир"),
        (b"Plain", "no-such-label", "Plain"),
    ],
)
def test_few_foreign_words_a_stray_byte_and_a_wrong_label_are_read(data, label, ending):
    assert decode(data, label).endswith(ending)
