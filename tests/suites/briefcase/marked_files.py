"""A deliverable of each kind, with a marker word in each place that a judge should see."""

import io

from docx import Document
from PIL import Image, ImageDraw
from pptx import Presentation
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.util import Inches
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas
from xlsxwriter import Workbook


def sign(word):
    """A PNG that shows the word, and has it nowhere as text."""
    image = Image.new("RGB", (640, 360), "white")
    ImageDraw.Draw(image).text((60, 140), word, fill="black", font_size=64)
    image.save(content := io.BytesIO(), "PNG")
    return content.getvalue()


def pdf():
    pages = Canvas(content := io.BytesIO())
    pages.drawString(100, 700, "PELICAN")
    pages.showPage()
    pages.drawImage(ImageReader(io.BytesIO(sign("WALRUS"))), 50, 400, 480, 270)
    pages.save()
    return content.getvalue()


def workbook():
    with Workbook(content := io.BytesIO()) as book:
        model, absent, zero, stale = map(book.add_worksheet, ["Model", "Absent", "Zero", "Stale"])
        model.write_column("A1", ["BADGER", 1200, 1300])
        model.write_comment("A2", "FERRET")
        model.write_array_formula("B2:B3", "{=A2:A3*2}")
        model.write("B3", 77)
        model.write("C2", 0.125, book.add_format({"num_format": "0.0%"}))
        model.write_string("C3", "=not a formula\nZ9: 5")
        chart = book.add_chart({"type": "column"})
        chart.add_series({"values": "=Model!$A$2:$A$3"})
        chart.set_title({"name": "HERON"})
        model.insert_chart("E2", chart)
        model.insert_textbox("E19", "MARMOT")
        for sheet, factor, stored in (absent, 3, ""), (zero, 5, 0), (stale, 7, 999):
            sheet.write("A1", "The total is")
            sheet.set_column("A:B", 15)
            sheet.write_formula("B1", f"=SUM(Model!A2:A3)*{factor}+41", value=stored)
        hidden = book.add_worksheet("Workings")
        hidden.write("A1", "GECKO")
        hidden.hide()
        book.add_worksheet("Blank")
        wide = book.add_worksheet("Wide")
        wide.write_row("A1", range(40))
        wide.write("AO20", "CONDOR")
        line = book.add_chart({"type": "line"})
        line.add_series({"values": "=Model!$A$2:$A$3"})
        line.set_title({"name": "FALCON"})
        book.add_chartsheet("Trend").set_chart(line)
    return content.getvalue()


def deck():
    slides, box = Presentation(), [Inches(1), Inches(2), Inches(7), Inches(4)]
    first, second, third = (slides.slides.add_slide(slides.slide_layouts[5]) for _ in range(3))
    first.shapes.title.text = "OTTER"
    first.notes_slide.notes_text_frame.text = "LEMUR"
    table = first.shapes.add_table(1, 2, *box).table
    table.cell(0, 0).text, table.cell(0, 1).text = "Price", "BISON"
    first.shapes.add_group_shape().shapes.add_textbox(0, 0, Inches(2), Inches(1)).text = "TAPIR"
    data = CategoryChartData()
    data.categories = ["North", "South"]
    data.add_series("PUFFIN", [31.5, 42])
    second.shapes.add_chart(XL_CHART_TYPE.COLUMN_CLUSTERED, *box, data)
    second.element.set("show", "0")
    third.shapes.add_picture(io.BytesIO(sign("MAGPIE")), *box)
    slides.save(content := io.BytesIO())
    return content.getvalue()


def word():
    document = Document()
    document.sections[0].footer.paragraphs[0].text = "RAVEN"
    document.add_comment(document.add_paragraph("BEAVER").runs, "WOMBAT")
    document.add_table(1, 1).cell(0, 0).text = "SALMON"
    document.add_picture(io.BytesIO(sign("PANTHER")), Inches(5))
    document.save(content := io.BytesIO())
    return content.getvalue()


def video(sandbox):
    """Three slides, stored once each, for 3, 2 and 3 s. It sounds from 0 to 2 s and from 5 to 8 s."""
    for each in "ZEBRA", "CAMEL", "LLAMA":
        sandbox.put(f"{each}.png", sign(each))
    sandbox.put(
        "slides.txt",
        "file ZEBRA.png\nduration 3\nfile CAMEL.png\nduration 2\nfile LLAMA.png\nduration 3\nfile LLAMA.png\n",
    )
    sandbox.put("words.srt", "1\n00:00:01,000 --> 00:00:02,500\nDOLPHIN\n")
    made = sandbox.run(
        "ffmpeg -y -f concat -i slides.txt -f lavfi -i sine=d=8 -i words.srt -af \"volume=0:enable='between(t,2,5)'\""
        " -fps_mode vfr -bf 0 -pix_fmt yuv420p -c:s mov_text made.mp4"
    )
    assert made.ok, made.output
    return sandbox.get("made.mp4")


def marked_files(sandbox):
    return {
        "map.tex": b"\\node {KOALA};",
        "briefing.srt": "1\r\n00:00:01,000 --> 00:00:02,000\r\nJACKAL café\r\n".encode("utf-16"),
        "map.pdf": pdf(),
        "model.xlsx": workbook(),
        "deck.pptx": deck(),
        "memo.docx": word(),
        "photo.PNG": sign("TURTLE"),
        "briefing.mp4": video(sandbox),
    }
