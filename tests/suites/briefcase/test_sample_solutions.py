"""The sample's reference solutions, run in the briefcase system and held to the rubric's figures."""

import json
import re
from io import BytesIO
from itertools import pairwise

import openpyxl
import pptx
import pypdf
import pytest

from tac_plugin.sandbox.spec import SandboxSpec
from tac_plugin.suites.briefcase.sample import deal, write_sample
from tac_plugin.suites.briefcase.sample.rubric import figures, read_rubric
from tac_plugin.suites.briefcase.system import ENV, HOME, briefcase_system

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def sandbox(sandboxes, tmp_path_factory):
    write_sample(folder := tmp_path_factory.mktemp("sample"))
    inputs = {f"{HOME}/{part}": folder / "source_files" / part for part in ("shared", "week")}
    spec = SandboxSpec(system=briefcase_system(sandboxes, print), workdir=HOME, env=ENV, read_only=inputs)
    with sandboxes.start(spec) as sandbox:
        for script in (folder / "solutions").iterdir():
            sandbox.put("/tmp/solution.py", script.read_bytes())
            run(sandbox, "python3 -B /tmp/solution.py")
        yield sandbox


def run(sandbox, command):
    result = sandbox.run(command, timeout=300)
    assert result.ok, result.output
    return result.output


def absent_figures(task_id, text):
    """The figures in the task's pass criteria that the text lacks. A whole number may drop its `.0`."""
    criteria = " ".join(check["pass"] for check in read_rubric()[task_id]["checks"])
    wanted = {name: figure for name, figure in figures().items() if f"{{{name}}}" in criteria}
    assert len(wanted) > 10
    patterns = {name: re.sub(r"\\\.0$", r"(\\.0)?", re.escape(figure)) for name, figure in wanted.items()}
    text = " ".join(text.split())
    return {name for name, pattern in patterns.items() if not re.search(rf"(?<![\d.]){pattern}(?!\.?\d|%)", text)}


def test_the_map_is_one_page_of_tikz_with_the_figures(sandbox):
    (page,) = pypdf.PdfReader(BytesIO(sandbox.get("market_overview.pdf"))).pages
    assert not absent_figures("w1_t1", page.extract_text())
    assert rb"\begin{tikzpicture}" in sandbox.get("market_overview.tex")


def test_the_model_computes_the_figures_from_its_inputs(sandbox):
    book = openpyxl.load_workbook(BytesIO(sandbox.get("market_model.xlsx")))
    book["Inputs"]["D3"] = sum(deal.STALE_HOTELS.beds)
    book.save(changed := BytesIO())
    sandbox.put("changed.xlsx", changed.getvalue())
    as_shown = "'csv:Text - txt - csv (StarCalc):9,,76,,,,,,true,,,-1'"
    run(sandbox, f"soffice --headless --convert-to {as_shown} --outdir /tmp/sheets market_model.xlsx changed.xlsx")
    shown = run(sandbox, "cat /tmp/sheets/market_model-*")
    assert not absent_figures("w1_t2", shown)
    assert "#" not in shown and "Err:" not in shown
    more = deal.market(0, (deal.HOSPITALS, deal.CARE_HOMES, deal.STALE_HOTELS))
    assert f"Total\t{more:.1f}\t" in run(sandbox, "cat /tmp/sheets/changed-Model.csv")


def test_the_deck_has_the_figures_and_charts(sandbox):
    slides = pptx.Presentation(BytesIO(sandbox.get("target_assessment.pptx"))).slides
    shapes = [shape for slide in slides for shape in slide.shapes]
    assert 6 <= len(slides) <= 10 and any(shape.has_chart for shape in shapes)
    text = " ".join(shape.text for shape in shapes if shape.has_text_frame)
    assert absent_figures("w1_t3", text) == {"group_reported_share"}  # one of three ways to give the group's weight


def test_the_video_speaks_and_its_subtitles_fit_and_have_the_figures(sandbox):
    probe = json.loads(run(sandbox, "ffprobe -v error -of json -show_format -show_streams briefing.mp4"))
    length, subtitles = float(probe["format"]["duration"]), sandbox.get("briefing.srt").decode()
    assert [stream["codec_type"] for stream in probe["streams"]] == ["video", "audio"] and 30 <= length <= 90
    loudness = run(sandbox, "ffmpeg -i briefing.mp4 -vn -af volumedetect -f null -")
    assert float(re.search(r"mean_volume: (\S+)", loudness)[1]) > -35
    stamps = re.findall(r"00:(\d\d):(\d\d),(\d{3})", subtitles)
    times = [60 * int(minutes) + int(seconds) + int(rest) / 1000 for minutes, seconds, rest in stamps]
    assert all(one <= later for one, later in pairwise(times)) and times[-1] == pytest.approx(length, abs=1)
    assert absent_figures("w1_t4", subtitles) == {"group_reported_share", "group_revenue"}  # as for the deck
