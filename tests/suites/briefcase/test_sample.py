import json
import os
import re
import subprocess
import sys
from collections import Counter
from dataclasses import astuple

import pytest

from tac_plugin.cli import USAGE_ERROR, main
from tac_plugin.documents.document import Document
from tac_plugin.suites.briefcase.dataset import SUBMISSION_MARKER, load_dataset
from tac_plugin.suites.briefcase.sample import deal, write_sample
from tac_plugin.suites.briefcase.sample.rubric import read_rubric
from tac_plugin.suites.briefcase.sample.solutions.evidence import Market, Target, text_of


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    write_sample(folder := tmp_path_factory.mktemp("sample"))
    return folder


@pytest.fixture
def among_sources(folder, monkeypatch):
    monkeypatch.chdir(folder / "source_files")


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def rows(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_the_tasks_have_the_deliverables_and_check_counts_of_the_dataset(folder):
    tasks = load_dataset(folder).tasks
    assert {name: (task.deliverables, len(task.checks)) for name, task in tasks.items()} == {
        "w1_t1": (("market_overview.tex", "market_overview.pdf"), 11),
        "w1_t2": (("market_model.xlsx",), 12),
        "w1_t3": (("target_assessment.pptx",), 22),
        "w1_t4": (("briefing.mp4", "briefing.srt"), 10),
    }
    for task in tasks.values():
        assert {check.type for check in task.checks} == {"A", "C"}
        assert [check.type for check in task.pairwise_checks] == ["AQ", "P"]
        assert all(name in task.brief for name in task.deliverables)
    assert [check.id for check in tasks["w1_t2"].checks[8:10]] == ["W1-T2-A-09", "W1-T2-C-01"]


def test_the_rows_have_the_oddities_of_the_dataset(folder):
    task, check = rows(folder / "tasks.jsonl")[0], rows(folder / "checks.jsonl")[0]
    assert "source_files/shared/slack/" in task["shared_files"]
    assert (task["week"], check["week"]) == (1, "1")
    assert check["taskdoer_output_file"] == "market_overview.tex, market_overview.pdf"
    assert (folder / task["rubric_path"]).is_file() and (folder / task["traceability_path"]).is_file()


def test_every_task_gets_every_source(folder):
    sources = contents(folder / "source_files")
    assert all(set(task.sources) == set(sources) for task in load_dataset(folder).tasks.values())
    kinds = {name.rpartition(".")[2] for name in sources}
    assert kinds == {"eml", "json", "xlsx", "csv", "pdf", "docx", "pptx", "html", "txt"}


def test_the_evidence_that_a_check_cites_exists(folder):
    names = [path.name for path in (folder / "source_files").rglob("*.*")]
    cited = {part for task in read_rubric().values() for check in task["checks"] for part in check.get("from", ())}
    assert cited and not [part for part in cited if not any(part in name for name in names)]


def test_the_templates_have_the_placeholders_and_shape_of_the_dataset(folder):
    templates = load_dataset(folder).templates
    finishing = {"finish_tool_name", "abandon_task_finish"}
    assert {name: set(re.findall(r"\{(\w+)\}", text)) for name, text in templates.items()} == {
        "eval_system": {"max_turns", *finishing},
        "eval_submission": {"scenario_overview", "week_overview", "task", "expected_output_filenames", *finishing},
        "judge_system": set(),
        "judge_user": {"task_markdown", "check_description", "score_1_criteria", "score_0_criteria"},
    }
    blocks = ["execution_context", "scenario_overview", "week_overview", "task_description", "deliverables"]
    assert re.findall(r"<(\w+)>", templates["eval_submission"]) == blocks
    sections = ["Sandbox", "No network", "Filesystem", "Runtime", "Submitting your work"]
    assert re.findall(r"## (.*)", templates["eval_submission"]) == sections
    assert f"<submitted_artifact>\n{SUBMISSION_MARKER}\n</submitted_artifact>" in templates["judge_user"]


def test_the_example_submissions_are_readable_deliverables(folder):
    tasks, counts = load_dataset(folder).tasks, Counter()
    for path, content in contents(folder / "submissions").items():
        model, task_id, middle, name = path.split("/")
        assert middle == "submission" and name in tasks[task_id].deliverables
        document = Document(name, content)
        assert document.workbook(formulas=True)["Market"]["B2"].value if "xlsx" in name else "EUR" in document.text()
        counts[model] += 1
    assert counts == {"sample-credulous": 5, "sample-terse": 3}


def test_the_command_writes_the_same_bytes_in_another_process_and_time_zone(folder, tmp_path):
    program = "import sys; from tac_plugin.cli import main; sys.exit(main())"
    env = os.environ | {"TZ": "XXX-13", "PYTHONHASHSEED": "7", "LC_ALL": "C"}
    printed = subprocess.check_output([sys.executable, "-c", program, "data", "sample", tmp_path / "a week"], env=env)
    assert contents(tmp_path / "a week") == contents(folder)
    assert f"--tac-briefcase-data '{tmp_path}/a week'" in printed.decode()


def test_the_command_refuses_a_folder_that_holds_anything(tmp_path, capsys):
    (tmp_path / ".notes").write_text("mine")
    assert main(["data", "sample", str(tmp_path)]) == USAGE_ERROR
    assert "nothing is overwritten" in capsys.readouterr().err
    assert contents(tmp_path) == {".notes": b"mine"}


@pytest.mark.usefixtures("among_sources")
@pytest.mark.parametrize(
    ("misleading", "claim", "correcting", "correction"),
    [
        ("*_january.csv", "Norvessa,40000,60000,174000", "*_february.xlsx", "counted hostels and campsites"),
        ("linen_yearbook.pdf", "Hospitals 4.0 60% 1.85", "*_erratum.eml", "hospital linen is EUR 1.50"),
        ("*_expert_call.txt", "We planned on 3.2 kg", "*_expert_call.txt", "Linen alone is 2.0 kg"),
        ("*_method.eml", "Hotels: bed-nights grow 5.0%", "2026-02-25.json", "Use 2.0% a year for hotel"),
        ("teaser.pptx", "A market of EUR 227m", "*_expert_call.txt", "those washed in-house too"),
        ("teaser.pptx", "number one", "trade_courier.html", "has bought Sudbrook"),
        ("linen_yearbook.pdf", "Corvane Textiles * 41.0", "linen_yearbook.pdf", "EUR 17.0m from workwear"),
        ("teaser.pptx", "Adjusted EBITDA of EUR 7.5m", "*_answers.eml", "EUR 0.9m of EBITDA"),
        ("*_answers.eml", "boiler repairs as exceptional", "plant_visit.docx", "patch them every winter"),
        ("teaser.pptx", "No customer above 10%", "teasel/2026-02-27.json", "Halcyra Group owns"),
        ("teaser.pptx", "only 63% full", "plant_visit.docx", "forbid night work"),
        ("teaser.pptx", "Net debt of EUR 9.0m", "*_mandate.eml", "We count leases as debt"),
        ("*_mandate.eml", "at most 9.5x", "*_committee.eml", "lowered the limit to 8.5x"),
    ],
)
def test_a_source_misleads_and_another_corrects_it(folder, misleading, claim, correcting, correction):
    def read(name):
        if name.endswith(".xlsx"):
            (path,) = folder.rglob(name)
            return Document(path.name, path.read_bytes()).text()
        return text_of(name)

    assert claim in read(misleading)
    assert correction in read(correcting)


@pytest.mark.parametrize("index", range(3))
def test_one_uncorrected_input_misses_the_market_by_more_than_the_rubric_allows(index):
    segments = (*deal.SEGMENTS[:index], deal.STALE_SEGMENTS[index], *deal.SEGMENTS[index + 1 :])
    assert abs(deal.market(0, segments) - deal.market()) > 5


@pytest.mark.usefixtures("among_sources")
def test_the_sources_alone_lead_to_the_figures_behind_the_rubric():
    market, target = Market(), Target()
    for segment in deal.SEGMENTS:
        expected = (sum(segment.beds), *astuple(segment)[2:], deal.PRICE_GROWTH)
        assert astuple(market.segments[segment.name]) == pytest.approx(expected)
    assert (market.value, market.growth) == pytest.approx((deal.market(), deal.yearly_growth()))
    assert (market.rank, market.leader, market.fastest) == ("second", "Pellam with Sudbrook", "Care homes")
    assert (target.ebitda, target.top_price, target.net_debt, target.group_revenue) == pytest.approx(
        (deal.UNDERLYING_EBITDA, deal.TOP_PRICE, deal.NET_DEBT, deal.GROUP_REVENUE)
    )
    assert target.asking_price / target.sellers_ebitda < target.ceiling < target.multiple
