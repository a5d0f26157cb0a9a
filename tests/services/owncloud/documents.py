"""Small real documents, each holding a given sentence."""

import io

import docx
import pptx
import xlsxwriter
from odf.opendocument import OpenDocumentSpreadsheet, OpenDocumentText
from odf.table import Table, TableCell, TableRow
from odf.text import P
from PIL import Image
from reportlab.pdfgen.canvas import Canvas


def saved(save):
    file = io.BytesIO()
    save(file)
    return file.getvalue()


def word(sentence):
    document = docx.Document()
    document.add_heading("Report")
    document.add_paragraph(sentence)
    document.add_table(2, 2).cell(0, 0).text = "Total"
    return saved(document.save)


def workbook(sentence, *rows):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        book.add_worksheet("Cover").write_row(0, 0, ["Item", "Amount"])
        sheet = book.add_worksheet("Figures")
        for number, row in enumerate([[sentence, 12.5], *rows]):
            sheet.write_row(number, 0, row)
    return file.getvalue()


def slides(sentence):
    deck = pptx.Presentation()
    deck.slides.add_slide(deck.slide_layouts[0]).shapes.title.text = sentence
    return saved(deck.save)


def pdf(sentence):
    canvas = Canvas(io.BytesIO())
    canvas.drawString(72, 720, sentence)
    return canvas.getpdfdata()


def open_text(sentence):
    document = OpenDocumentText()
    document.text.addElement(P(text=sentence))
    return saved(document.save)


def open_spreadsheet(sentence, rows=1, columns=1):
    document, table = OpenDocumentSpreadsheet(), Table(name="Figures")
    row, cell = TableRow(numberrowsrepeated=rows), TableCell(numbercolumnsrepeated=columns)
    cell.addElement(P(text=sentence))
    row.addElement(cell)
    table.addElement(row)
    document.spreadsheet.addElement(table)
    return saved(document.save)


def picture():
    return saved(lambda file: Image.radial_gradient("L").save(file, "PNG"))


WRITERS = {
    ".txt": str.encode,
    ".md": lambda sentence: f"# Report\n\n- {sentence}\n".encode(),
    ".csv": lambda sentence: f"Item,Amount\n{sentence},3\n".encode(),
    ".tsv": lambda sentence: f"Item\tAmount\n{sentence}\t3\n".encode(),
    ".docx": word,
    ".xlsx": workbook,
    ".pptx": slides,
    ".pdf": pdf,
    ".odt": open_text,
    ".ods": open_spreadsheet,
}
