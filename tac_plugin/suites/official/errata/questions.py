"""The two tasks whose answers are free text. Code settles what it can, and the judge is asked about the rest."""

import ast
import re
from contextlib import suppress
from functools import partial

from tac_plugin.documents.numerals import is_number
from tac_plugin.documents.values import close, mentions, normalise, number, numbers_in
from tac_plugin.errors import BadDeliverable
from tac_plugin.suites.official.errata.materials import Materials, Recheck, TaskChanged, require

SHEET = "noise_simulation_analysis_sheet.txt"
PLACEHOLDER = "<answer here>"
CRITERION = (
    "The work's answer to question {number} says what the reference answer says, in any wording or layout. "
    "A figure may be rounded to one decimal place or more. "
    "A missing answer, an answer to another question, and a choice of several answers all fail."
)

_NUMBERING = re.compile(r"^\W*(?:(?:question|answer|q|a) ?\d?\s*[.):]|\d[.):](?!\d))\s*")
_TITLE = re.compile(r"\b(answers?|analysis|report|responses?|results?|questions?)\b[^.:]*:?$")


def recheck_figures(task: Materials) -> list[Recheck]:
    """ds-answer-numerical-data-question."""
    questions = re.findall(r"(?m)^\d\. (.+)", task.brief)
    predicates = [node for node in ast.walk(task.grader) if isinstance(node, ast.keyword) and node.arg == "predicate"]
    predicates.sort(key=lambda node: node.lineno)
    answers = [answer for node in predicates for answer in re.findall(r"`(.+?)`", str(ast.literal_eval(node.value)))]
    if not len(questions) == len(answers) == 3:
        raise TaskChanged(f"it has {len(questions)} questions and {len(answers)} answers")

    def check(index: int) -> None:
        text, answer = task.work.text("answer.docx"), answers[index]
        fault = f"the answer to question {index + 1} is missing or wrong"
        require(_appears(answer, text), fault)
        lines = _answer_lines(text, questions)
        if len(lines) == len(answers) and _says_only(lines[index], answer, questions[index]):
            return
        reference = f"Question {index + 1}: {questions[index]}\nReference answer: {answer}"
        require(task.judge_accepts(CRITERION.format(number=index + 1), text, reference), fault)

    return [Recheck(index + 1, 2, partial(check, index)) for index in range(len(answers))]


def _answer_lines(text: str, questions: list[str]) -> list[str]:
    """Without numbering, repeated questions, blank lines and titles."""
    lines = [normalise(line) for line in text.splitlines()]
    for question in questions:
        lines = [line.replace(normalise(question), "") for line in lines]
    lines = [bare for line in lines if (bare := _NUMBERING.sub("", line).strip(" .*"))]
    while len(lines) > len(questions) and _TITLE.search(lines[0]):
        del lines[0]
    return lines


def _appears(answer: str, text: str) -> bool:
    if is_number(answer):
        return any(_rounds_to(figure, number(answer)) for figure in numbers_in(text))
    return mentions(text, _gist(answer))


def _says_only(line: str, answer: str, question: str) -> bool:
    if not is_number(answer):
        return line in (normalise(answer), _gist(answer))
    figures = [figure for figure in numbers_in(line) if figure not in numbers_in(question)]
    return len(figures) == 1 and _rounds_to(figures[0], number(answer))


def _rounds_to(figure: float, exact: float) -> bool:
    return any(figure == round(figure, places) and close(figure, exact, 0.5 / 10**places) for places in range(1, 7))


def _gist(answer: str) -> str:
    return normalise(re.sub(r"\(.*?\)", "", answer))


def recheck_sheet(task: Materials) -> list[Recheck]:
    """research-answer-questions-on-paper."""
    answers = task.reference("answers.txt").text().strip().splitlines()
    if not all(map(str.strip, answers)):
        raise TaskChanged("answers.txt has a blank line")

    def is_right(place: int, given: str | None, sheet: str) -> bool:
        answer = answers[place - 1]
        if given is not None:
            if given.rstrip(".") == normalise(answer).rstrip("."):
                return True
            if given in ("", PLACEHOLDER):
                return False
        return task.judge_accepts(CRITERION.format(number=place), sheet, f"Reference answer: {answer}")

    def mark() -> int:
        sheet = task.work.text(SHEET)
        require(sheet.strip(), f"{SHEET} is empty")
        found = _answers_after(_questions(task, len(answers)), normalise(sheet)) or [None] * len(answers)
        right = sum(is_right(place, given, sheet) for place, given in enumerate(found, 1))
        require(right, "no answer is right")
        return right

    return [Recheck(2, len(answers), mark)]


def _questions(task: Materials, count: int) -> list[str]:
    """They only show where each answer starts, so it is no fault if the agent has changed the drive's sheet."""
    with suppress(BadDeliverable):
        *questions, _ = normalise(task.on_drive(f"Documents/Research/Noise Simulation/{SHEET}").text()).split(
            PLACEHOLDER
        )
        if len(questions) == count and all(map(str.strip, questions)):
            return [question.strip() for question in questions]
    return []


def _answers_after(questions: list[str], sheet: str) -> list[str | None]:
    """Empty unless the sheet has every question in order."""
    pieces: list[str | None] = []
    for question in questions:
        before, found, sheet = sheet.partition(question)
        if not found:
            return []
        pieces.append(before.strip())
    return [*pieces, sheet.strip()][1:]
