"""A tiny, sound file of each kind. Each imports its own library, so that only those in use are needed."""

from pathlib import Path

from PIL import Image, ImageDraw

from .programs import run

MARK = "4872"


def text(path: Path) -> None:
    path.write_text(MARK)


def pdf(path: Path) -> None:
    from reportlab.pdfgen.canvas import Canvas

    page = Canvas(str(path))
    page.drawString(100, 700, MARK)
    page.save()


def workbook(path: Path) -> None:
    from xlsxwriter import Workbook

    with Workbook(str(path)) as book:
        # Only a recalculation gives the mark.
        book.add_worksheet().write_formula("A1", f"={int(MARK) // 2}*2", value=1)


def deck(path: Path) -> None:
    from pptx import Presentation

    slides = Presentation()
    slides.slides.add_slide(slides.slide_layouts[0]).shapes.title.text = MARK
    slides.save(str(path))


def word(path: Path) -> None:
    from docx import Document

    document = Document()
    document.add_paragraph(MARK)
    document.save(str(path))


def image(path: Path) -> None:
    picture = Image.new("RGB", (320, 180), "white")
    ImageDraw.Draw(picture).text((60, 60), MARK, fill="black", font_size=48)
    picture.save(path, "PNG")


def video(path: Path) -> None:
    image(Path("specimen.png"))
    Path("specimen.srt").write_text(f"1\n00:00:00,000 --> 00:00:01,000\n{MARK}\n")
    inputs = ("-loop", "1", "-i", "specimen.png", "-f", "lavfi", "-i", "sine", "-i", "specimen.srt")
    run("ffmpeg", "-y", *inputs, "-t", "1", "-pix_fmt", "yuv420p", "-c:s", "mov_text", "-f", "mp4", path)
