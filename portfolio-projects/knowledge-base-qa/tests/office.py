"""Office files with all that people put in them, and LibreOffice to save and show them."""

import io
import re
import subprocess
import unicodedata
import zipfile
from datetime import date

import docx
import openpyxl
import pptx
import pypdfium2
import pytest
from docx.oxml import parse_xml
from openpyxl.comments import Comment
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.util import Cm

from evidencekit.documents.libreoffice import find_libreoffice

needs_libreoffice = pytest.mark.only_on("linux", reason="CI installs LibreOffice there")
W = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:v="urn:schemas-microsoft-com:vml"'
CHANGE = 'w:id="9" w:author="A" w:date="2024-01-01T00:00:00Z"'
SALES = [["East", "1,200", "1,350", "300"], ["West", "800", "", "120"], ["华南", "2,050", "1,900", "75"]]
TOTALS = ["Total", "4,050", "3,250", "495"]
LEAVE = "Employees get 25 days of annual leave."


def saved_as(source, target):
    """Have LibreOffice save a file. `target` is a suffix, perhaps with a filter after a colon."""
    program = find_libreoffice()
    if program is None:
        pytest.skip("LibreOffice is not installed")
    folder = source.parent / f"{source.suffix[1:]}-as-{target.partition(':')[0]}"
    profile = f"-env:UserInstallation={(source.parent / 'profile').as_uri()}"
    subprocess.run([program, profile, "--headless", "--convert-to", target, "--outdir", folder, source], check=True)
    return folder / f"{source.stem}.{target.partition(':')[0]}"


def words_of(text):
    return set(re.findall(r"\d+(?:[.,:]\d+)*|[A-Za-z]+|[\u4e00-\u9fff]", unicodedata.normalize("NFKC", text)))


def words_shown(source):
    """What LibreOffice prints of a file. A raised digit is a word of its own."""
    words = set()
    for page in pypdfium2.PdfDocument(saved_as(source, "pdf")):
        text = page.get_textpage()
        characters = text.get_text_range()
        sizes = [pypdfium2.raw.FPDFText_GetFontSize(text, at) for at in range(len(characters))]
        words |= words_of("".join(c if sizes[at - 1] == sizes[at] else f" {c}" for at, c in enumerate(characters)))
    return words


def run(text, look=""):
    return f'<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(*content):
    return f"<w:p {W}>{''.join(content)}</w:p>"


def clause(level, text):
    return paragraph(f'<w:pPr><w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="77"/></w:numPr></w:pPr>', run(text))


RAISED = '<w:vertAlign w:val="superscript"/>'
BOX = "<w:r><w:pict><v:shape type='#_x0000_t202' style='width:200pt;height:50pt'><v:textbox><w:txbxContent>{}</w:txbxContent></v:textbox></v:shape></w:pict></w:r>"
CONTRACT = [
    paragraph(
        run("The deposit is $250"),
        f'<w:r><w:rPr>{RAISED}</w:rPr><w:footnoteReference w:id="2"/></w:r>',
        run(" for each key."),
    ),
    paragraph(run("The tank holds 10"), run("6", RAISED), run(" litres.")),
    f"<w:sdt {W}><w:sdtContent>{paragraph(run('The supplier is Borealis.'))}</w:sdtContent></w:sdt>",
    paragraph(
        run("Notice takes "),
        f"<w:del {CHANGE}><w:r><w:delText>ninety</w:delText></w:r></w:del>",
        f"<w:ins {CHANGE}>{run('thirty')}</w:ins>",
        run(" days."),
    ),
    paragraph(f"<w:moveFrom {CHANGE}>{run('Parking is free.')}</w:moveFrom>", run("Lunch is at noon.")),
    paragraph(f"<w:moveTo {CHANGE}>{run('Parking is free.')}</w:moveTo>"),
    paragraph(run("See the box."), BOX.format(paragraph(run("Fire exit")) + paragraph(run("Second floor")))),
    paragraph(run("Ask for "), f'<w:fldSimple w:instr="QUOTE Marlowe">{run("Marlowe")}</w:fldSimple>', run(" first.")),
    clause(0, "Payment"),
    clause(1, "Invoices are due monthly."),
    clause(1, "Late invoices bear interest."),
    clause(0, "Termination"),
    clause(1, "Either side may end it."),
]
LEVELS = "".join(
    f'<w:lvl w:ilvl="{level}"><w:start w:val="{start}"/><w:numFmt w:val="decimal"/><w:lvlText w:val="{text}"/></w:lvl>'
    for level, start, text in [(0, 4, "%1."), (1, 1, "%1.%2")]
)


def fill_sales(table):
    for row, texts in zip(
        table.rows, [["Region", "Sales", "", "Returns"], ["", "2023", "2024", ""], *SALES, TOTALS], strict=True
    ):
        for cell, text in zip(row.cells, texts, strict=True):
            cell.text = text
    for first, last in [((0, 0), (1, 0)), ((0, 1), (0, 2)), ((0, 3), (1, 3))]:
        table.cell(*first).merge(table.cell(*last))


def word_file(path):
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Confidential draft"
    document.add_heading("Handbook", 1)
    document.add_paragraph(LEAVE)
    for xml in CONTRACT:
        document.element.body.insert(-1, parse_xml(xml))
    numbering = document.part.numbering_part.element
    numbering.insert(0, parse_xml(f'<w:abstractNum {W} w:abstractNumId="77">{LEVELS}</w:abstractNum>'))
    numbering.append(parse_xml(f'<w:num {W} w:numId="77"><w:abstractNumId w:val="77"/></w:num>'))
    document.add_heading("Results", 2)
    fill_sales(document.add_table(6, 4, style="Table Grid"))
    document.save(stream := io.BytesIO())
    note = f'<w:footnotes {W}><w:footnote w:id="2">{paragraph(run("It is refunded within a week."))}</w:footnote></w:footnotes>'
    kind = "application/vnd.openxmlformats-officedocument.wordprocessingml.footnotes+xml"
    link = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/footnotes"
    with zipfile.ZipFile(stream) as source, zipfile.ZipFile(path, "w") as target:
        for name in source.namelist():
            text = source.read(name).replace(
                b"</Types>", f'<Override PartName="/word/footnotes.xml" ContentType="{kind}"/></Types>'.encode()
            )
            if name == "word/_rels/document.xml.rels":
                text = text.replace(
                    b"</Relationships>",
                    f'<Relationship Id="rId99" Type="{link}" Target="footnotes.xml"/></Relationships>'.encode(),
                )
            target.writestr(name, text)
        target.writestr("word/footnotes.xml", note)
    return path


def slides_file(path):
    deck = pptx.Presentation()
    first = deck.slides.add_slide(deck.slide_layouts[1])
    first.shapes.title.text = "Handbook"
    first.placeholders[1].text = LEAVE
    first.notes_slide.notes_text_frame.text = "The launch is planned for Lisbon."
    group = first.shapes.add_group_shape()
    line = group.shapes.add_textbox(Cm(2), Cm(15), Cm(15), Cm(2)).text_frame.paragraphs[0]
    for text, baseline in [("The tank holds 10", "0"), ("6", "30000"), (" litres.", "0")]:
        piece = line.add_run()
        piece.text = text
        piece.font._element.set("baseline", baseline)
    second = deck.slides.add_slide(deck.slide_layouts[5])
    second.shapes.title.text = "Results"
    fill_sales(second.shapes.add_table(6, 4, Cm(2), Cm(5), Cm(20), Cm(7)).table)
    figures = CategoryChartData()
    figures.categories = ["Tea", "Coffee"]
    figures.add_series("Cups", (41, 59))
    deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_chart(XL_CHART_TYPE.PIE, 0, 0, Cm(15), Cm(12), figures)
    deck.save(path)
    return path


FORMATTED = [
    ("Discount", 12, '0"%"', "12%"),
    ("Growth", 0.125, "0.0%", "12.5%"),
    ("Fee", 1200, '"€"#,##0', "€1,200"),
    ("Branch", 742, "00000", "00742"),
    ("Overtime", 1.5625, "[h]:mm", "37:30"),
    ("Opened", date(2024, 3, 9), "d mmmm yyyy", "9 March 2024"),
    ("Loss", -1234.5, "#,##0.00;(#,##0.00)", "(1,234.50)"),
]


def sheet_file(path):
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "Results"
    for row in [["Results"], [], ["Region", "Sales", None, "Returns"], [None, 2023, 2024], *SALES, TOTALS]:
        sheet.append(
            [
                int(cell.replace(",", "")) if isinstance(cell, str) and cell[:1].isdigit() else cell or None
                for cell in row
            ]
        )
    for cells in ("A3:A4", "B3:C3", "D3:D4"):
        sheet.merge_cells(cells)
    for row in sheet["B5:D8"]:
        for cell in row:
            cell.number_format = "#,##0"
    sheet["A5"].comment = Comment("Includes the islands.", "A")
    terms = book.create_sheet("Terms")
    terms.column_dimensions["A"].width = terms.column_dimensions["B"].width = 25
    terms.append(["Term", "Value"])
    for name, value, code, _ in FORMATTED:
        terms.append([name, value])
        terms.cell(terms.max_row, 2).number_format = code
    for each in book:
        each.oddHeader.center.text = "Confidential draft"
    book.save(path)
    return path
