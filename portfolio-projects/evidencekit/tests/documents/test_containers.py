import io
import json
import struct
import zipfile
from email.message import EmailMessage

import docx
import openpyxl
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from coursekit.pages import PageServer
from evidencekit.documents import Document, read_bytes
from evidencekit.documents.number_formats import shown
from evidencekit.documents.tables import tables_of
from evidencekit.language.figures import figures_in

PRICES = "Item,Price\nBolt,9\nNut,4\n"


def read(name, content):
    return read_bytes(content.encode() if isinstance(content, str) else content, f"file:///{name}")


def zipped(files):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream.getvalue()


def letter(subject="报价", **attached):
    message = EmailMessage()
    message["Subject"], message["From"] = subject, "sales@example.com"
    message.set_content("请查收附件。", charset="gbk")
    message.add_alternative("<p>请查收附件。</p>", subtype="html", charset="gbk")
    for name, content in attached.items():
        message.add_attachment(content, "application", "octet-stream", filename=name.replace("_", "."))
    return message


def test_mail_is_read_once_with_its_attachments_and_names_what_it_cannot_read():
    message = letter(prices_csv=PRICES.encode(), film_mp4=bytes(range(256)))
    message.add_attachment(letter("Earlier", note_txt=b"The code is 4711."))
    document = read("a.eml", message.as_bytes())
    assert document.title == "报价" and document.text.count("请查收附件") == 2 and "4711" in document.text
    assert tables_of(document)[0].rows[0].location == "prices.csv, row 2"
    assert [note.split(":")[0] for note in document.notes] == ["film.mp4"]


def test_a_mailbox_is_cited_by_message():
    box = b"".join(
        b"From a@example.com Mon Jan  1 10:00:00 2024\n" + letter(name).as_bytes() + b"\n\n" for name in "AB"
    )
    headings = [(block.text, block.location) for block in read("a.mbox", box).blocks if block.kind == "heading"]
    assert headings == [("A", "message 1"), ("B", "message 2")]


def compound_file(tree):
    """The least of Microsoft's container: short streams, and folders whose entries are chained to the right."""
    end, free, entries, short, chain = 0xFFFFFFFE, 0xFFFFFFFF, [], bytearray(), []

    def add(name, content, kind):
        entries.append(entry := {"name": name, "kind": kind, "right": free, "child": free, "start": end, "size": 0})
        number = len(entries) - 1
        if kind == 2:
            entry |= {"start": len(chain), "size": len(content)}
            pieces = -(-len(content) // 64)
            chain.extend([*range(len(chain) + 1, len(chain) + pieces), end])
            short.extend(content.ljust(64 * pieces, b"\0"))
            return number
        children = [add(key, value, 1 if isinstance(value, dict) else 2) for key, value in content.items()]
        entry["child"] = children[0]
        for child, following in zip(children, children[1:], strict=False):  # noqa: RUF007
            entries[child]["right"] = following
        return number

    add("Root Entry", tree, 5)
    entries[0] |= {"start": 10, "size": len(short)}
    directory = b"".join(
        struct.pack(
            "<64sHBBIII36xIQ",
            e["name"].encode("utf-16-le"),
            2 * len(e["name"]) + 2,
            e["kind"],
            1,
            free,
            e["right"],
            e["child"],
            e["start"],
            e["size"],
        )
        for e in entries
    )
    sectors = [0xFFFFFFFD, end, *range(3, 10), end, *range(11, 18), end]

    def table(numbers, size=128):
        return struct.pack(f"<{size}I", *numbers, *[free] * (size - len(numbers)))

    head = struct.pack(
        "<8s16x5H6x9I", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", 0x3E, 3, 0xFFFE, 9, 6, 0, 1, 2, 0, 4096, 1, 1, end, 0
    )
    return (
        head
        + table([0], 109)
        + table(sectors)
        + table(chain)
        + directory.ljust(4096, b"\0")
        + bytes(short).ljust(4096, b"\0")
    )


def outlook_properties(header, texts, numbers=(), data=None):
    streams = {f"__substg1.0_{tag:04X}001F": text.encode("utf-16-le") for tag, text in texts.items()}
    rows = [struct.pack("<HHIQ", 0x1F, tag, 6, 2 * len(text) + 2) for tag, text in texts.items()]
    rows += [struct.pack("<HHIQ", 0x03, tag, 6, value) for tag, value in numbers]
    if data:
        streams["__substg1.0_37010102"] = data
        rows.append(struct.pack("<HHIQ", 0x102, 0x3701, 6, len(data)))
    return {"__properties_version1.0": header + b"".join(rows), **streams}


def test_an_outlook_message_is_read_with_its_attachment():
    tree = outlook_properties(
        struct.pack("<8x4I8x", 0, 1, 0, 1), {0x37: "报价", 0x1000: "See the list.", 0x1A: "IPM.Note"}
    )
    tree["__attach_version1.0_#00000000"] = outlook_properties(
        bytes(8), {0x3707: "prices.csv"}, [(0x3705, 1)], PRICES.encode()
    )
    document = read("a.msg", compound_file(tree))
    assert (document.title, document.notes) == ("报价", [])
    assert "See the list." in document.text and tables_of(document)[0].columns == ("Item", "Price")


def test_a_saved_page_is_read_without_its_markup():
    page = EmailMessage()
    page.set_content(
        "<title>Fees</title><p>The fee is 10<span style='vertical-align: super'>3</span> €.",
        subtype="html",
        cte="quoted-printable",
    )
    page.add_related(b"\x89PNG", "image", "png")
    document = read("a.mhtml", page.as_bytes())
    assert (document.title, document.text) == ("Fees", "The fee is 10^3 €.")


def test_a_notebook_is_cited_by_cell_and_code_by_line():
    outputs = [{"output_type": "display_data", "data": {"text/plain": ["42"], "image/png": "AAAA"}}]
    cells = [
        {"cell_type": "markdown", "source": ["# Fit\n", "It converged."]},
        {"cell_type": "code", "source": "fit()", "outputs": outputs},
    ]
    document = read("a.ipynb", json.dumps({"cells": cells}))
    assert [(block.text, block.location) for block in document.blocks[1:]] == [
        ("It converged.", "cell 1"),
        ("fit()", "cell 2"),
        ("42", "cell 2"),
    ]
    assert "pictures" in document.notes[0]
    assert read("a.py", "\n\nLIMIT = 5\n").blocks[0].location == "lines 3-3"


def test_a_zip_names_each_file_even_in_windows_chinese_and_refuses_to_nest_without_end():
    deep = zipped({"end.txt": "Too deep."})
    for _ in range(3):
        deep = zipped({"inner.zip": deep})
    data = zipped({"AAAAAAAAAA.csv": PRICES, "broken.docx": "no", "deep.zip": deep, "__MACOSX/._x": "\0"})
    document = read("a.zip", data.replace(b"AAAAAAAAAA", "产品价格表".encode("gbk")))
    assert tables_of(document)[0].rows[0].location == "产品价格表.csv, row 2"
    assert [note.split(":")[0] for note in document.notes] == ["broken.docx", "deep.zip"]
    assert "more than 3 deep" in document.notes[1]


def test_zips_inside_a_zip_share_one_limit_on_what_they_unpack_to(monkeypatch):
    monkeypatch.setattr("evidencekit.documents.bundles.MAX_UNPACKED", 10_000)
    inner = zipped({"a.txt": "word " * 900})
    assert read("a.zip", zipped({f"{number}.zip": inner for number in range(5)})).reason == "too_large"


RTF = r"{\rtf1\ansi It holds 10{\super 6} litres{\footnote Roughly.}.\par \trowd Item\cell Price\cell\row \trowd Bolt\cell 9\cell\row}"


def test_without_libreoffice_rtf_is_still_read_and_old_word_says_what_to_do(monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr("evidencekit.documents.libreoffice._USUAL_PLACES", ())
    document = read("a.doc", RTF)
    assert document.blocks[0].text == "It holds 10^6 litres." and "LibreOffice" in document.notes[0]
    assert tables_of(document)[0].rows[0].cells == ("Bolt", "9")
    assert read("a.doc", compound_file({"WordDocument": b"x"})).detail == "install LibreOffice, or save it as DOCX"


@pytest.mark.only_on("linux", reason="CI installs LibreOffice there")
def test_libreoffice_fetches_nothing_that_a_file_links_to():
    with PageServer({"/a.png": b"", "/a.txt": "Fetched."}) as server:
        fields = [
            rf'{{\field{{\*\fldinst {kind} "{server.url}/a.{suffix}" \\d}}{{\fldrslt }}}}'
            for kind, suffix in [("INCLUDEPICTURE", "png"), ("INCLUDETEXT", "txt")]
        ]
        assert "Own words." in read("a.rtf", rf"{{\rtf1\ansi Own words.{''.join(fields)}\par}}").text
        assert server.requests("/a.png") == server.requests("/a.txt") == []


def test_a_page_saved_under_an_old_office_name_is_read_as_a_page():
    assert tables_of(read("a.xls", "<table><tr><td>Item<td>Price<tr><td>Bolt<td>9</table>"))[0].columns == (
        "Item",
        "Price",
    )


@pytest.mark.parametrize("writer", ["openpyxl", "xlsxwriter"])
def test_a_formula_with_no_saved_result_and_a_hidden_sheet_are_named(writer):
    stream, rows = io.BytesIO(), [["Item", "Price"], ["Bolt", 9], ["Pair", "=B2*2"]]
    if writer == "openpyxl":
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.create_sheet("Secret").sheet_state = "hidden"
        book.save(stream)
    else:
        with xlsxwriter.Workbook(stream) as book:
            sheet = book.add_worksheet("Sheet")
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
            book.add_worksheet("Secret").hide()
    document = read("a.xlsx", stream.getvalue())
    assert document.blocks[-1].cells == ("Pair", "=B2*2")
    assert "Secret" in document.notes[0] and "Sheet!B3" in document.notes[1]


def test_a_word_table_keeps_its_columns_through_skipped_cells_controls_and_changes():
    document = docx.Document()
    table = document.add_table(3, 3)
    for row, texts in zip(table.rows, [("Item", "Min", "Max"), ("x", "1", "4"), ("Bolt", "2", "9")], strict=True):
        for cell, text in zip(row.cells, texts, strict=True):
            cell.text = text
    make, word = docx.oxml.OxmlElement, docx.oxml.ns.qn
    second, third = (row._tr for row in table.rows[1:])
    second.remove(second.tc_lst[0])
    second.get_or_add_trPr().append(make("w:gridBefore", {word("w:val"): "1"}))
    run = third.tc_lst[2].p_lst[0].r_lst[0]
    run.addprevious(inserted := make("w:ins"))
    inserted.append(run)
    cell = third.tc_lst[1]
    cell.addprevious(control := make("w:sdt"))
    control.append(content := make("w:sdtContent"))
    content.append(cell)
    document.save(stream := io.BytesIO())
    assert [row.cells for row in tables_of(read("a.docx", stream.getvalue()))[0].rows] == [
        ("", "1", "4"),
        ("Bolt", "2", "9"),
    ]


def test_two_tables_on_one_sheet_are_two_and_a_gap_inside_one_is_not():
    tables = tables_of(read("a.csv", "Item,Price\nBolt,9\n\nNut,4\nPin,2\n\nStaff,\nName,Age\nAnn,30\n"))
    assert [(table.title, table.columns, len(table.rows)) for table in tables] == [
        ("", ("Item", "Price"), 3),
        ("Staff", ("Name", "Age"), 1),
    ]


def test_an_answer_in_a_closed_panel_is_read_but_other_hidden_text_is_not():
    page = """<h3><button aria-controls=a>Can I cancel?</button></h3><div id=a hidden>Within 14 days.</div>
    <div role=tabpanel style="display:none">Fees are monthly.</div><p hidden>Secret.</p><button>Menu</button>"""
    assert read("a.html", page).text == "Can I cancel?\n\nWithin 14 days.\n\nFees are monthly."


def test_a_raised_digit_in_plain_text_is_not_a_larger_figure():
    assert figures_in("It costs $2501.").missing_from(figures_in("It costs $250¹.")) == ["2501"]


@pytest.mark.parametrize(
    ("number", "code", "text"),
    [
        (-500, "#,##0;[Red]#,##0", "-500"),
        (123456, '0\\.0,"万"', "12.3万"),
        (2.675, "0.00", "2.68"),
        (-5, "[$€-407] #,##0;[Red]-[$€-407] #,##0", "-€ 5"),
        (0, '_($* #,##0.00_);_($* (#,##0.00);_($* "-"??_);_(@_)', "$-"),
        (12345678, '0.0,,"M"', "12.3M"),
        (5551234, "000-0000", "555-1234"),
        (1.5, "# ?/?", "1 1/2"),
        (1e6, "0.00E+00", "1.00E+06"),
        (45360.75, 'yyyy"年"m"月"d"日" h:mm AM/PM', "2024年3月9日 6:00 PM"),
        (0.1 + 0.2, "General", "0.3"),
    ],
)
def test_a_number_is_shown_by_its_format(number, code, text):
    assert shown(number, code).text == text


@given(st.floats(allow_nan=False), st.text('0#?,.%;"\\[]$-/ eE+ymdhs<>=1_*@', max_size=14))
def test_any_format_shows_any_number(number, code):
    assert isinstance(shown(number, code).text, str)


@given(st.lists(st.lists(st.sampled_from(["", "Name", "East", "2023", "12", "Total"]), max_size=5), max_size=9))
def test_any_sheet_keeps_every_cell(rows):
    document = read("a.csv", "sep=,\n" + "\n".join(map(",".join, rows)))
    cells = sorted(cell for row in rows for cell in row if cell)
    assert sorted(document.text.split()) == cells if isinstance(document, Document) else cells == []


@pytest.mark.parametrize(
    ("xml", "text"),
    [
        ('<w:r><w:t>$250</w:t></w:r><w:r><w:rPr><w:position w:val="6"/></w:rPr><w:t>1</w:t></w:r>', "$250^1"),
        ('<w:r><w:rPr><w:rFonts w:ascii="Symbol"/></w:rPr><w:t>m</w:t></w:r><w:r><w:t>g</w:t></w:r>', "μg"),
        (
            "<m:oMath><m:f><m:num><m:r><m:t>1</m:t></m:r></m:num><m:den><m:r><m:t>a+b</m:t></m:r></m:den></m:f></m:oMath>",
            "1/(a+b)",
        ),
    ],
)
def test_raised_text_symbols_and_formulas_in_word_keep_their_meaning(xml, text):
    document = docx.Document()
    document.element.body.insert(0, docx.oxml.parse_xml(f"<w:p {docx.oxml.ns.nsdecls('w', 'm')}>{xml}</w:p>"))
    document.save(stream := io.BytesIO())
    assert read("a.docx", stream.getvalue()).text == text


def test_a_raised_mark_in_a_cell_does_not_join_its_figure():
    with xlsxwriter.Workbook(stream := io.BytesIO()) as book:
        book.add_worksheet().write_rich_string(0, 0, "$250", book.add_format({"font_script": 1}), "1")
    assert read("a.xlsx", stream.getvalue()).text == "$250^1"
