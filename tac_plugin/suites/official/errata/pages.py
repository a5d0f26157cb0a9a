"""admin-remove-pages-pdf: the right pages, whichever program wrote them."""

from collections import Counter

from tac_plugin.documents.values import label
from tac_plugin.suites.official.errata.materials import Materials, Recheck, TaskChanged, require

RUN_LENGTH = 5
LEAST_LIKENESS = 0.9


def recheck(task: Materials) -> list[Recheck]:
    expected = task.reference("expected_openhands_short.pdf").pdf().pages
    if not any(page.strip() for page in expected):
        raise TaskChanged("its PDF has no text")

    def check_pages() -> None:
        pages = task.work.file("openhands_short.pdf").pdf().pages
        require(len(pages) == len(expected), f"it has {len(pages)} pages, which is not the right number")
        for number, (page, wanted) in enumerate(zip(pages, expected, strict=True), 1):
            require(likeness(page, wanted) >= LEAST_LIKENESS, f"page {number} is not that page of the paper")

    return [Recheck(3, 1, check_pages)]


def likeness(first: str, second: str) -> float:
    """The share of short runs of letters and digits that both have. Spacing and the order of blocks hardly count."""
    ours, theirs = _runs(first), _runs(second)
    return (ours & theirs).total() / max(ours.total(), theirs.total())


def _runs(text: str) -> Counter[str]:
    letters = label(text)
    return Counter(letters[start : start + RUN_LENGTH] for start in range(max(1, len(letters) - RUN_LENGTH + 1)))
