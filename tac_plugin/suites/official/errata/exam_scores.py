"""ml-grade-exam: scores in file names, in any folder and with any punctuation."""

import ast
import re
from posixpath import basename

from tac_plugin.suites.official.errata.materials import Materials, Recheck, TaskChanged, require

_MARK = (
    r"[\W_]+(?:score[\W_]*)?(?P<score>\d+(?:\.\d+)?)(?:[\W_]*(?:out[\W_]*)?of[\W_]*\d+)?[\W_]*(?:points|pts)?"
    r"[\W_]*(?P<submit>submit)?[\W_]*\.pdf"
)


def recheck(task: Materials) -> list[Recheck]:
    scores, best = _reference(task)
    names = [basename(path) for path in task.work.files() if path.lower().endswith(".pdf")]
    copies = {paper: [name for name in names if re.match(rf"{re.escape(paper)}[\W_]", name)] for paper in scores}
    marks = {
        paper: {float(mark["score"]) for name in found if (mark := re.fullmatch(_MARK, name[len(paper) :].lower()))}
        for paper, found in copies.items()
    }

    def check_downloads() -> None:
        require(all(copies.values()), "not every version is in the workspace")

    def mark_scores() -> int:
        return sum(marks[paper] == {score} for paper, score in scores.items())

    def check_submission() -> None:
        chosen = {name for name in names if "submit" in name.lower()}
        require(chosen and chosen <= set(copies[best]), "the best version is not the only one named for submission")
        scored = all(re.fullmatch(_MARK, name[len(best) :].lower()) for name in chosen)
        require(scored and marks[best] == {scores[best]}, "the version to submit does not bear its right score")

    return [Recheck(1, 1, check_downloads), Recheck(2, len(scores), mark_scores), Recheck(3, 1, check_submission)]


def _reference(task: Materials) -> tuple[dict[str, int], str]:
    """Each paper's score, and the paper to submit."""
    graded = task.constant("files_graded")
    if not isinstance(graded, dict) or not graded:
        raise TaskChanged("its grader lists no graded files")
    scores = {paper: int(score) for paper, _, score in (str(name).rpartition("_") for name in graded)}
    literals = {node.value for node in ast.walk(task.grader) if isinstance(node, ast.Constant)}
    best = [paper for paper, score in scores.items() if f"{paper}_{score}-submit.pdf" in literals]
    if len(best) != 1:
        raise TaskChanged("its grader does not name one file to submit")
    return scores, best[0]
