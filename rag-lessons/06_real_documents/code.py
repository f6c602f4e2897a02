# %% [markdown]
# # Real documents
# The same library as two-column PDFs, a scan, and a table whose answer is in no row.

# %%
from difflib import SequenceMatcher
from statistics import fmean

from coursekit.lesson import heading, table
from evidencekit.core.outcomes import Failure
from evidencekit.documents import read_bytes
from rag_lessons.kit.library import Document
from rag_lessons.kit.options import Options, run
from rag_lessons.kit.text import opening, squeezed
from rag_lessons.l00.measuring import SHOWN, Chunk, answerable, recall, share_found
from rag_lessons.l00.scoreboard import row, show_scoreboard
from rag_lessons.l01.bm25 import BM25
from rag_lessons.l02.chunking import by_structure
from rag_lessons.l05.scoreboard import rows
from rag_lessons.l06.layout import by_layout, pages_of, straight_across
from rag_lessons.l06.mock import query_model
from rag_lessons.l06.printing import price_list_pdf, scan_of, shipments, two_column_pdf
from rag_lessons.l06.tables import QueryError, answer_from

NOTICE = Document(
    "notice.md",
    "## Loading bay notice\n\nDoors stay shut until the truck is docked. Chilled goods may wait on the bay for "
    "20 minutes at most, and frozen goods for 10. Report a damaged seal on form YS-302 before unloading.",
)
PRICES = [("Wren", "90 yuan"), ("Heron", "420 yuan"), ("Tern", "760 yuan")]


# %% [markdown]
# ## The failure, and the mechanism: reading order


# %%
def from_pdfs(options: Options) -> None:
    documents = options.library.documents
    questions = answerable(options.library.development)
    printed = {document.name: pages_of(two_column_pdf(document)) for document in documents}
    readings = {
        "straight across": [Document(name, straight_across(pages)) for name, pages in printed.items()],
        "by layout": [Document(name, by_layout(pages)) for name, pages in printed.items()],
    }
    for name, read in readings.items():
        heading(f"Read {name}")
        print(opening(read[-1].text, 330))

    heading("What survives")
    lines, board = [], []
    for name, read in {"the Markdown itself": list(documents), **readings}.items():
        chunks = by_structure(read)
        whole = fmean(share_found(question, chunks) for question in questions)
        board.append(row(f"06 row 02 from PDFs, {name}", BM25(chunks).search, questions))
        lines.append([name, f"{whole:.2f}", f"{recall(board[-1].results):.2f}"])
    table(["Text", "Answer in one piece", "Recall@5"], lines)
    original, across, laid_out = (recall(each.results) for each in board)
    options.claim(laid_out > original - 0.05 > across, "reading by layout wins back what the PDFs lost")

    heading("Where it does harm")
    price_list = pages_of(price_list_pdf(PRICES))
    print(f"straight across: {straight_across(price_list)}\nby layout:       {by_layout(price_list)}")
    options.claim("Wren 90" not in by_layout(price_list), "a table is taken for two columns, and its rows are torn")
    show_scoreboard([*rows(options, questions), board[-1]], options)


if __name__ == "__main__":
    run(from_pdfs)


# %% [markdown]
# ## A scan has no text at all


# %%
def a_scan(options: Options) -> None:
    heading("A scan")
    scan = scan_of(two_column_pdf(NOTICE), dots_an_inch=150)
    print(f"Pieces of text in the file: {len(pages_of(scan)[0])}")
    read = read_bytes(scan, "scan.pdf")  # kb-qa's reader, which runs OCR on a page with no text
    text = str(read) if isinstance(read, Failure) else read.text
    likeness = SequenceMatcher(None, squeezed(text), squeezed(NOTICE.text.lstrip("#")), autojunk=False).ratio()
    options.claim(likeness > 0.95, "OCR recovers more than 95% of the characters")


if __name__ == "__main__":
    run(a_scan)


# %% [markdown]
# ## A total is in no row


# %%
def a_table(options: Options) -> None:
    heading("A table")
    records = shipments()
    by_text = {"; ".join(f"{column}: {cell}" for column, cell in record.items()): record for record in records}
    index = BM25([Chunk("shipments.csv", text) for text in by_text])
    model = options.model(query_model())
    lines = []
    for warehouse, goods in [("Suzhou", "dairy"), ("Chengdu", "fruit"), ("Tianjin", "vaccines")]:
        question = f"How many pallets of {goods} left {warehouse}?"
        matching = [record for record in records if (record["warehouse"], record["goods"]) == (warehouse, goods)]
        truth = sum(int(record["pallets"]) for record in matching)
        retrieved = sum(int(by_text[chunk.text]["pallets"]) for chunk in index.search(question)[:SHOWN])
        try:
            total, used, query = answer_from(records, question, model)
            print(query)
        except QueryError as error:
            print(f"{question} {error}")
            total, used = 0, 0
        lines.append([question, truth, retrieved, total, used])
    table(["Question", "True", "Five rows added", f"Computed ({options.label})", "From rows"], lines)
    is_right = all(truth == total != retrieved for _, truth, retrieved, total, _ in lines)
    options.claim(is_right, "every retrieved total is wrong, and every computed one is right")


if __name__ == "__main__":
    run(a_table)
