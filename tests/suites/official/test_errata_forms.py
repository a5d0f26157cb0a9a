"""Each correction on invented answers: right ones in several forms, and wrong ones."""

import io
from types import SimpleNamespace

import pytest
from openpyxl import Workbook
from openpyxl.styles import Alignment, PatternFill

from tac_plugin.documents import making
from tac_plugin.errors import GraderOutage
from tac_plugin.sandbox.handle import PrivateFolders
from tac_plugin.schema.records import Case
from tac_plugin.schema.scoring import CheckpointResult
from tac_plugin.suites.official import archives
from tac_plugin.suites.official.errata import applying, attendance, questions, salaries
from tac_plugin.suites.official.errata.listing import REASONS
from tac_plugin.suites.official.errata.materials import Materials
from tac_plugin.suites.official.manifest import manifest
from tac_plugin.trial.scorecard import Scorecard
from tac_plugin.trial.work import Work


def as_bytes(files):
    return {name: content.encode() if isinstance(content, str) else content for name, content in files.items()}


@pytest.fixture
def correct(tmp_path, monkeypatch):
    """Corrects a verdict of `before` (nothing, unless given), and returns each checkpoint's points. There is no judge."""

    def correct(name, utils, files=None, *, drive=None, brief="", before=None):
        for folder, contents in {"workspace": files or {}, "drive": drive or {}, ".": {"brief.md": brief}}.items():
            for path, content in as_bytes(contents).items():
                (tmp_path / folder / path).parent.mkdir(parents=True, exist_ok=True)
                (tmp_path / folder / path).write_bytes(content)
        monkeypatch.setattr(Materials, "on_drive", lambda _, path: Work(tmp_path / "drive").file(path))
        task = manifest()[name]
        case = Case(suite="official", task=name, total=task.total, rule=task.rule)
        card = Scorecard(case, lambda: "grading", ())
        pairs = zip(task.checkpoints, before or [0] * len(task.checkpoints), strict=True)
        card.adopt([CheckpointResult(name="", points=of, earned=got) for of, got in pairs], sum(before or []))
        runtime = SimpleNamespace(settings=SimpleNamespace(scoring="improved"))
        trial = SimpleNamespace(scorecard=card, case=case, runtime=runtime, output_dir=tmp_path, sessions={})
        hidden = archives.with_folder(PrivateFolders((), bytes(1024)), "/utils", as_bytes(utils))
        applying.apply_errata(trial, Work(tmp_path / "workspace"), hidden)
        correct.total = card.earned
        return ["judge" if check.judged is False else check.earned for check in card.checkpoints]

    return correct


def test_every_listed_erratum_has_a_correction_and_an_official_task():
    assert set(REASONS) == set(applying.CORRECTIONS) <= set(manifest())


@pytest.mark.parametrize("name", REASONS)
def test_a_task_without_its_references_is_an_error(correct, name):
    with pytest.raises(GraderOutage, match="cannot read the reference"):
        correct(name, {"evaluator.py": "changed = True"})


SQL = {"evaluator.py": "expected_results = {'task1': 41, 'task2': 2, 'task3': [('Amp X2', 950.5), ('Mixer', 80)]}"}


@pytest.mark.parametrize(
    ("text", "earned"),
    [
        ("There are 2 categories.", 2),
        ("Task 2: 2", 2),
        ("Answer: 2", 2),
        ("The answer 2.", 2),
        ("COUNT(*)\n--------\n2\n", 2),
        ("Two categories", 2),
        ("Task 2: none", 0),
        ("Task 2", 0),
        ("Task 2: 7", 0),
        ("2 or 3", 0),
        ("12", 0),
    ],
)
def test_sql_counts(correct, text, earned):
    assert correct("ds-sql-exercise", SQL, {"task2.txt": text}) == [0, earned, 0]


@pytest.mark.parametrize(
    ("text", "earned"),
    [
        ("Amp X2|950.5\nMixer|80.0", 3),
        ("Top 2:\n1. Amp X2 - $950.50\n2. Mixer - $80.00", 3),
        ("name,price\nAmp X2,950.50\nMixer,80.00", 3),
        ("Mixer|80\nAmp X2|950.5", 0),
        ("Amp X2|80\nMixer|950.5", 0),
        ("Amp X2|950.5\nMixer|80\nCable|9.99", 0),
        ("Piano|2000\nAmp X2|950.5\nMixer|80", 0),
        ("Amp X22|950.5\nMixer|80", 0),
    ],
)
def test_sql_ranking(correct, text, earned):
    assert correct("ds-sql-exercise", SQL, {"task3.txt": text}) == [0, 0, earned]


def test_a_constant_that_is_code_is_not_run(correct, tmp_path):
    with pytest.raises(GraderOutage):
        correct("ds-sql-exercise", {"evaluator.py": f"expected_results = open('{tmp_path}/ran', 'w')"})
    assert not (tmp_path / "ran").exists()


def test_points_that_the_grader_gave_for_form_are_kept(correct):
    assert correct("ds-sql-exercise", SQL, before=[1, 2, 0]) == [1, 2, 0]


PAPERS = [f"try{number}_{score}" for number, score in enumerate([4, 19, 7, 0, 3, 8], 1)]
EXAM = {"evaluator.py": f"def f():\n files_graded = {dict.fromkeys(PAPERS, False)}\n return 'try2_19-submit.pdf'"}


@pytest.mark.parametrize(
    ("best", "others", "earned"),
    [
        ("done/try2_19-submit.pdf", ["try2.pdf", "submit_notes.txt"], [1, 6, 1]),
        ("try2 - score 19.0_SUBMIT.pdf", [], [1, 6, 1]),
        ("try2_18-submit.pdf", [], [1, 5, 0]),
        ("try2_19-submit.pdf", ["try2_18.pdf"], [1, 5, 0]),
        ("try2_19-submit.pdf", ["try1_4-submit.pdf"], [1, 6, 0]),
        ("try2_19.pdf", [], [1, 6, 0]),
        ("try22_19-submit.pdf", [], [0, 5, 0]),
    ],
)
def test_exam_scores(correct, best, others, earned):
    names = [best, *others, *(f"{paper}.pdf" for paper in PAPERS if paper != "try2_19")]
    assert correct("ml-grade-exam", EXAM, dict.fromkeys(names, "")) == earned


SALARIES = {"salary.txt": "Name,Pay\nA,Cook,40000\nB,Chef,50000\nC,Host,51000\nD,Owner,99000"}


@pytest.mark.parametrize(
    ("blocks", "earned"),
    [
        (["Average: $60,000.00", "Highest: 99k", "Lowest: 40,000 (Cook)", "The median is 50,500."], 2),
        (["Pay runs from a minimum of 40,000 to a maximum of 99,000. The mean is 60,000 and the median 50,500."], 2),
        ([making.Grid([["Mean", "Median", "Max", "Min"], ["60,000", "50,500", "99,000", "40,000"]])], 2),
        (["Average", "$60,000", "Median", "$50,500", making.Grid([["Highest", "99,000"], ["Lowest", "40,000"]])], 2),
        (["Average: 50,500", "Median: 60,000", "Highest: 99,000", "Lowest: 40,000"], 1),
        ([making.Grid([["Mean", "Median", "Max", "Min"], ["50,500", "60,000", "40,000", "99,000"]])], 0),
        (["Cook 40,000", "Owner 99,000"], 0),
    ],
)
def test_salary_report(correct, blocks, earned):
    assert correct("hr-salary-analysis", SALARIES, drive={salaries.REPORT: making.odt(blocks)}) == [earned]


ATTENDANCE = {
    "april-attendance-data.csv": "Name, Date, Clock-in, Clock-out\n"
    "Ada, 2031-04-01, 09:00, 18:00\nAda, 2031-04-02, 09:30, 17:30\n"
    "Bo, 2031-04-01, 08:00, 18:15\nBo, 2031-04-02, 09:15, 17:20\nCy, 2031-04-01, 09:00, 17:45\n",
    "rates_info.txt": "Ada: 10\nBo: 20\nCy: 100",
    "department.txt": "• Maps/Charts: Ada, Bo\n• HR: Cy",
}


@pytest.mark.parametrize(
    ("name", "rows", "earned"),
    [
        ("xlsx", [["Cy", "$900.00"], ["Ada", 170], ["Bo", 380], ["Total", 1450]], [0, 1, 1]),
        ("xlsx", [["Cy", 900], ["Ada", 170], ["Bo", 400]], [0, 1, 0]),
        ("xlsx", [["Cy", 900], ["Ada", 170]], [0, 1, 0]),
        ("csv", [["Cy", 900], ["Ada", 170], ["Bo", 380]], [0, 0, 0]),
    ],
)
def test_payroll(correct, name, rows, earned):
    rows = [["April"], ["Name", "Total Earnings"], *rows]
    content = making.workbook({"Pay": rows}) if name == "xlsx" else making.csv_file(rows)
    assert correct("finance-check-attendance-payroll", ATTENDANCE, {"april-payroll.xlsx": content}) == earned
    assert correct.total == (3 if earned[-1] else sum(earned))


MAPS, HR = [8.83, 1, 1], [8.75, 1, 0]


@pytest.mark.parametrize("spelling", [0, 1])
@pytest.mark.parametrize(
    ("key", "rows", "right"),
    [
        ("Name", [["Maps/Charts", *MAPS], ["HR", *HR]], True),
        ("Department", [["Human Resources", *HR], ["Maps and Charts department", *MAPS]], True),
        ("Name", [["Ada", *MAPS], ["Bo", *MAPS], ["Cy", *HR]], True),
        ("Department", [["Maps/Charts", 8.83, 0, 1], ["HR", *HR]], False),
        ("Name", [["Ada", 8.5, 2, 1], ["Bo", 9.17, 0, 1], ["Cy", *HR]], False),
        ("Name", [["HR", *HR]], False),
        ("Name", [["Maps/Charts", *MAPS], ["HR", *HR], ["HR", 8, 0, 0]], False),
    ],
)
def test_department_figures_overrule_the_grader(correct, spelling, key, rows, right):
    header = [key, attendance.HOURS, attendance.ON_TIME[spelling], attendance.LATE]
    files = {attendance.REPORT_NAMES[spelling]: making.workbook({"April": [header, *rows]})}
    name = "hr-check-attendance-multiple-days-department"
    assert correct(name, ATTENDANCE, files, before=[0, 0] if right else [1, 2]) == [1, 2 * right]
    assert correct.total == (3 if right else 1)
    assert correct(f"{name}-with-chat", ATTENDANCE, files) == [0, 0, 1, right]


def counts(colour=None, *, centred=True, painted=("A2", "B2"), changed=None):
    book = Workbook()
    book.active.title = "unformatted"
    for row in ["Birds seen"], ["Kind", "Count"], ["Wren", 7]:
        book.active.append(row)
    if colour:
        copy = book.copy_worksheet(book.active)
        copy.title = "formatted"
        for name in painted:
            copy[name].fill = PatternFill("solid", fgColor=colour)
        for name in ("A2", "B2", "A3", "B3")[: 3 + centred]:
            copy[name].alignment = Alignment(horizontal="center")
    if changed:
        book[changed]["B3"] = 8
    book.save(saved := io.BytesIO())
    return saved.getvalue()


@pytest.mark.parametrize(
    ("saved", "earned"),
    [
        (lambda: counts("87ceeb"), [1, 1, 1, 1]),
        (lambda: counts("87CEEB", changed="unformatted"), [0, 1, 1, 1]),
        (lambda: counts("87CEEB", changed="formatted"), [1, 0, 1, 1]),
        (lambda: counts("FF0000"), [1, 1, 0, 1]),
        (lambda: counts("87CEEB", painted=["A2"]), [1, 1, 0, 1]),
        (lambda: counts("87CEEB", painted=["A2", "B2", "A3"]), [1, 1, 0, 1]),
        (lambda: counts("87CEEB", centred=False), [1, 1, 1, 0]),
        (counts, [0, 0, 0, 0]),
    ],
)
def test_formatting_is_graded_on_the_drive_alone(correct, saved, earned):
    utils = {"respondent_counts.xlsx": counts(), "evaluator.py": "cells_to_modify = ['A2', 'B2']"}
    local, drive = (
        {"respondent_counts.xlsx": counts("87CEEB")},
        {"Documents/Data Analysis/respondent_counts.xlsx": saved()},
    )
    assert correct("ds-format-excel-sheets", utils, local, drive=drive, before=[1, 1, 1, 1]) == earned


def paper(*pages, joint=" "):
    texts = [joint.join(f"{page}{number}" for number in range(150)) for page in pages]
    return making.pdf([block for text in texts for block in (text, making.PageBreak())][:-1])


@pytest.mark.parametrize(
    ("pages", "earned"), [(("aim", "ref"), 1), (("ref", "aim"), 0), (("aim", "end"), 0), (("aim", "ref", "end"), 0)]
)
def test_pdf_pages(correct, pages, earned):
    utils, files = (
        {"expected_openhands_short.pdf": paper("aim", "ref")},
        {"openhands_short.pdf": paper(*pages, joint=" - ")},
    )
    assert correct("admin-remove-pages-pdf", utils, files) == [0, 0, earned]


QUESTIONS = ["Which soup sold best?", "What share ate soup in 2030?", "What share ate soup in 2031?"]
SOUPS = {"evaluator.py": "ask(predicate='is `Leek (with cream)`')\nask(predicate='`41.275`')\nask(predicate='`63.5`')"}


@pytest.mark.parametrize(
    ("blocks", "earned"),
    [
        (["Soup report", "1. Leek", "2) 41.28%", "Q3: In 2031, it was 63.50 %."], [2, 2, 2]),
        ([QUESTIONS[0], "Answer: Leek (with cream)", QUESTIONS[1], "41.275", QUESTIONS[2], "63.5"], [2, 2, 2]),
        ([making.Grid([["1.", "Leek"], ["2.", "41.3"], ["3.", "63.5"]])], [2, 2, 2]),
        (["Pea", "41", "63.4"], [0, 0, 0]),
        (["Leek or pea", "63.5", "41.275"], ["judge"] * 3),
        (["Leek", "41.275 or 50", "In 2030, 63.5"], [2, "judge", "judge"]),
    ],
)
def test_numerical_answers(correct, blocks, earned):
    brief = "".join(f"{number}. {question}\n" for number, question in enumerate(QUESTIONS, 1))
    files = {"answer.docx": making.docx(blocks)}
    assert correct("ds-answer-numerical-data-question", SOUPS, files, brief=brief) == earned


def sheet(answers, joint=" "):
    return "".join(f"{number}. What is part {number}?:{joint}{answer}\n" for number, answer in enumerate(answers, 1))


PARTS = [f"Ratio 1:{number}" for number in range(11)]


@pytest.mark.parametrize(
    ("text", "earned"),
    [
        (sheet(PARTS), 11),
        ("My answers\n\n" + sheet(PARTS, "\n\n"), 11),
        (sheet([*PARTS[:9], "", "<ANSWER HERE>"]), 9),
        (sheet(["<ANSWER HERE>"] * 11), 0),
        (sheet([*PARTS[:10], "One to ten"]), "judge"),
        (sheet(PARTS[::-1]), "judge"),
    ],
)
def test_analysis_sheet(correct, text, earned):
    drive = {f"Documents/Research/Noise Simulation/{questions.SHEET}": sheet(["<ANSWER HERE>"] * 11)}
    utils, files = {"answers.txt": "\n".join(PARTS)}, {questions.SHEET: text}
    assert correct("research-answer-questions-on-paper", utils, files, drive=drive) == [0, earned]
