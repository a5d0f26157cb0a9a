"""What a judge is shown of each kind of file."""

import io
import json
import re
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from openpyxl import Workbook
from PIL import Image
from pypdf import PdfWriter

from tac_plugin.errors import SandboxOutage
from tac_plugin.suites.briefcase.judging import judge_task, prepare
from tac_plugin.suites.briefcase.rendering import render_file
from tests.suites.briefcase.judge_rig import (
    checks_of,
    deciding,
    files_of,
    open_judge_rig,
    pictures_of,
    read_picture,
    task_of,
    text_of,
    verdicts,
)
from tests.suites.briefcase.marked_files import marked_files
from tests.support.model import call

pytestmark = pytest.mark.slow

AS_TEXT = {
    "map.tex": ["KOALA"],
    "briefing.srt": ["JACKAL café"],
    "map.pdf": ["PELICAN"],
    "model.xlsx": ["BADGER", "FERRET", "HERON", "MARMOT", "GECKO", "CONDOR", "FALCON"],
    "deck.pptx": [
        "OTTER",
        "[Speaker notes] LEMUR",
        "| Price | BISON |",
        "TAPIR",
        "PUFFIN; categories: North, South; values: 31.5, 42",
    ],
    "memo.docx": ["BEAVER", "SALMON", "RAVEN", "WOMBAT"],
    "photo.PNG": [],
    "briefing.mp4": ["00:00:01,000 --> 00:00:02,500\nDOLPHIN"],
}
AS_PICTURE = {
    "map.pdf": {"page 2": "WALRUS"},
    "model.xlsx": {"sheet 1": "HERON", "sheet 7, close-up 1 down, 2 across": "CONDOR", "sheet 8": "FALCON"},
    "deck.pptx": {"slide 2": "PUFFIN", "slide 3": "MAGPIE"},
    "memo.docx": {"page 1": "PANTHER"},
    "photo.PNG": {"the image": "TURTLE"},
    "briefing.mp4": {
        "frame at 0:01, unchanged from 0:00 to 0:02": "ZEBRA",
        "frame at 0:04, unchanged from 0:03 to 0:04": "CAMEL",
        "frame at 0:07, unchanged from 0:05 to 0:08": "LLAMA",
    },
}
BY_OCR = {"map.pdf": ["WALRUS"], "photo.PNG": ["TURTLE"], "briefing.mp4": ["ZEBRA", "CAMEL", "LLAMA"]}
RECALCULATED = {
    "Absent": "B1: =SUM(Model!A2:A3)*3+41 -> 7541\n",
    "Zero": "B1: =SUM(Model!A2:A3)*5+41 -> 12541 (stored: 0)\n",
    "Stale": "B1: =SUM(Model!A2:A3)*7+41 -> 17541 (stored: 999)\n",
}


@pytest.fixture(scope="module")
def rig(sandboxes):
    with open_judge_rig(sandboxes) as rig:
        yield rig


@pytest.fixture(scope="module")
def sandbox(rig):
    with rig.sandboxes.start(rig.spec) as sandbox:
        yield sandbox


@pytest.fixture(scope="module")
def files(sandbox):
    return marked_files(sandbox)


@pytest.fixture(scope="module")
def judged(rig, files, tmp_path_factory):
    """By harness and file, the judge's last request, and the task's notes. Both are judged at the same time."""

    def respond(request):
        if "tools" not in request:
            return json.dumps({"passed": True, "reasoning": "Seen."})
        done, total = [(0, 1), *re.findall(r"part (\d+) of (\d+)", text_of(request, "tool"))][-1]
        if done != total:
            return call("render", file=files_of(request)[0], part=int(done) + 1)
        return verdicts(dict.fromkeys(checks_of(request), True))

    def judge(harness):
        context = rig.context(task, harness=harness, window=1)
        return judge_task(context, task, files, folder / harness)

    task, folder = task_of(*files), tmp_path_factory.mktemp("judged")
    rig.model.reset(respond)
    with ThreadPoolExecutor() as pool:
        outcomes = dict(zip(["agent", "none"], pool.map(judge, ["agent", "none"]), strict=True))
    requests = {
        ("agent" if "tools" in request else "none", check.files[0]): request
        for request in rig.model.requests
        for check in task.checks
        if check.description in text_of(request)
    }
    return requests | {(harness, "notes"): found.notes for harness, found in outcomes.items()}


def picture_under(label, request):
    parts = [
        part
        for message in request["messages"]
        if isinstance(message.get("content"), list)
        for part in message["content"]
    ]
    labels = [part["text"] for part in parts if "text" in part]
    return pictures_of(request)[labels.index(f"Evidence: {label}")]


def saved(book):
    book.save(content := io.BytesIO())
    return content.getvalue()


def rewritten(content, part, change):
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(result := io.BytesIO(), "w") as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if name == part else old.read(name))
    return result.getvalue()


@pytest.mark.parametrize("name", AS_TEXT)
def test_the_markers_in_each_file_type_reach_the_judge(judged, sandbox, name):
    for marker in AS_TEXT[name]:
        assert marker in text_of(judged["agent", name], "tool")
    for label, marker in AS_PICTURE.get(name, {}).items():
        assert marker in read_picture(sandbox, picture_under(f"{name}, {label}", judged["agent", name]))
    for marker in [*AS_TEXT[name], *BY_OCR.get(name, [])]:
        assert marker in text_of(judged["none", name], "user")
    assert not pictures_of(judged["none", name])


def test_conversions_can_share_a_sandbox(sandbox):
    def convert(number):
        book = Workbook()
        book.active["A1"] = f"={number}*1001"
        return render_file(sandbox, "model.xlsx", saved(book), pictures=False)

    with ThreadPoolExecutor(3) as pool:
        rendered_files = list(pool.map(convert, [1, 2, 3]))
    assert [rendered.text.rpartition(" -> ")[2] for rendered in rendered_files] == ["1001", "2002", "3003"]


@pytest.mark.parametrize(("number", "sheet"), list(enumerate(RECALCULATED, 2)))
def test_absent_zero_and_stale_results_all_reach_the_judge_recalculated(judged, sandbox, number, sheet):
    for harness in "agent", "none":
        assert RECALCULATED[sheet] in text_of(judged[harness, "model.xlsx"])
    figure = re.search(r"-> (\d+)", RECALCULATED[sheet])[1]
    assert figure in read_picture(sandbox, picture_under(f"model.xlsx, sheet {number}", judged["agent", "model.xlsx"]))


def test_a_workbook_shows_arrays_formats_and_what_is_hidden(judged):
    lines = text_of(judged["none", "model.xlsx"]).splitlines()
    for line in (
        "B2: {=A2:A3*2} -> 2400 (stored: 0)",
        "B3: (filled by B2) -> 2600 (stored: 77)",
        "C2: 0.125 {0.0%}",
        'C3: "=not a formula\\nZ9: 5"',
        "## Sheet 5: Workings (hidden)",
        "  values: Model!$A$2:$A$3",
    ):
        assert line in lines


def test_a_video_gives_its_length_and_when_it_sounds(judged):
    text = text_of(judged["agent", "briefing.mp4"])
    assert "Duration: 0:08.0" in text
    assert "There is sound for 5.0 s, at:\n0:00.0 to 0:02.0\n0:05.0 to 0:08.0" in text
    assert "never claim to have heard" in text


def test_the_report_says_what_could_not_be_shown(judged):
    def noted(harness):
        return {note.partition(":")[0] for note in judged[harness, "notes"] if re.search("not shown|not heard", note)}

    assert noted("none") == set(AS_PICTURE)
    assert noted("agent") == {"briefing.mp4"}
    assert "1 had no stored result and 4 a stored result that differs" in " ".join(judged["agent", "notes"])


def test_preflight_proves_the_converters_once_a_run(rig, files, monkeypatch):
    context = rig.context(task_of(*files))
    prepare(context)
    monkeypatch.delattr(type(rig.sandboxes), "start")
    prepare(context)


@pytest.mark.parametrize("name", ["map.pdf", "model.xlsx", "deck.pptx", "memo.docx", "photo.PNG", "briefing.mp4"])
def test_a_file_that_was_cut_short_is_called_corrupt(sandbox, files, name):
    rendered = render_file(sandbox, name, files[name][:200], pictures=False)
    assert rendered.notes[0].startswith("The file is corrupt")


def test_a_corrupt_file_is_told_to_the_judge_and_the_report(rig, tmp_path):
    task = task_of("map.pdf", "notes.txt")
    context = rig.context(task, deciding(lambda check, request: False))
    outcome = judge_task(context, task, {"map.pdf": b"Only words.", "notes.txt": b""}, tmp_path)
    assert "Note: The file is corrupt" in text_of(rig.model.requests[-1], "tool")
    assert [note[:29] for note in outcome.notes] == ["map.pdf: The file is corrupt ", "notes.txt: The file is empty."]


@pytest.mark.parametrize(
    ("program", "script", "name", "cause"),
    [
        ("soffice", None, "deck.pptx", "soffice cannot be started"),
        ("soffice", "kill -SEGV $$", "model.xlsx", "soffice crashed"),
        ("soffice", "exit 0", "memo.docx", "fails on a sound file"),
        ("pdftoppm", "exit 1", "map.pdf", "fails on a sound file"),
        ("ffmpeg", "exit 1", "briefing.mp4", "no video could be made"),
    ],
)
def test_a_missing_or_broken_converter_is_an_outage(rig, files, program, script, name, cause):
    with rig.sandboxes.start(rig.spec) as sandbox:
        assert sandbox.run(f"rm /usr/bin/{program}").ok
        if script:
            sandbox.put(f"/usr/bin/{program}", f"#!/bin/sh\n{script}\n", mode=0o755)
        with pytest.raises(SandboxOutage, match=cause):
            render_file(sandbox, name, files[name], pictures=True)


def test_a_workbook_that_only_spreadsheet_programs_accept_is_still_read(sandbox, files):
    odd = rewritten(
        files["model.xlsx"], "xl/styles.xml", lambda xml: xml.replace(b'family val="2"', b'family val="34"')
    )
    rendered = render_file(sandbox, "model.xlsx", odd, pictures=False)
    assert "*7+41 -> 17541" in rendered.text
    assert "as LibreOffice saves them" in rendered.notes[0]


def test_a_long_sheet_is_cut_with_a_note_and_does_not_push_out_the_next(sandbox):
    book = Workbook()
    for row in range(1100):
        book.active.append([f"ROW{row}", "word " * 80])
    book.create_sheet("Summary")["A1"] = "=COUNTA(Sheet!A:A)"
    rendered = render_file(sandbox, "model.xlsx", saved(book), pictures=True)
    assert rendered.text.endswith("A1: =COUNTA(Sheet!A:A) -> 1100")
    assert re.search(
        r"first 6 of \d+ close-ups of sheet 1.* to 400,000 characters, at the end of: Sheet 1", " ".join(rendered.notes)
    )
    assert re.search(r"\bROW23\b", read_picture(sandbox, rendered.pictures[1].jpeg))
    assert all(min(Image.open(io.BytesIO(picture.jpeg)).size) >= 100 for picture in rendered.pictures)


def test_pages_past_the_limits_are_noted(sandbox):
    writer = PdfWriter()
    for _ in range(501):
        writer.add_blank_page(100, 10)
    writer.add_metadata({"/Title": "x\nPages: 1\nPage    1 size: 5 x 5 pts"})
    writer.write(content := io.BytesIO())
    rendered = render_file(sandbox, "long.pdf", content.getvalue(), pictures=True)
    assert (len(rendered.sections), len(rendered.pictures)) == (500, 60)
    assert rendered.notes == (
        "Only the first 500 of 501 pages are shown.",
        "Only the first 60 of 501 page pictures are shown.",
    )


@pytest.mark.parametrize(
    ("inputs", "frames", "said"),
    [
        ("testsrc=d=0.3:s=160x90", 1, "There is no audio stream."),
        ("testsrc=d=70:r=2:s=160x90 -f lavfi -t 70 -i anullsrc=r=8000", 30, "It is all silent."),
        ("sine=d=2", 0, "There is no video stream."),
    ],
)
def test_short_silent_moving_and_pictureless_videos(sandbox, inputs, frames, said):
    assert sandbox.run(f"ffmpeg -y -f lavfi -i {inputs} -preset ultrafast odd.mp4").ok
    rendered = render_file(sandbox, "odd.mp4", sandbox.get("odd.mp4"), pictures=True)
    assert (len(rendered.pictures), said in rendered.text) == (frames, True)
    if frames > 1:
        assert [rendered.pictures[end].label for end in (0, -1)] == ["frame at 0:01", "frame at 1:08"]


@pytest.mark.parametrize(
    ("content", "text", "note"),
    [
        ("\ufeffa café\r\nb".encode(), "## Text\na café\nb", None),
        ("a café".encode("cp1252"), "## Text\na café", "Windows-1252"),
        (b"\x7fELF\0\0", "", "not text"),
    ],
)
def test_text_as_people_save_it(sandbox, content, text, note):
    rendered = render_file(sandbox, "-a $(name).srt", content, pictures=True)
    assert rendered.text == text
    assert [note in each for each in rendered.notes] == [True] * bool(note)
