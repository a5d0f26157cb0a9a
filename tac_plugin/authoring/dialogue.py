"""Parts of the rules of scripted colleagues, who answer what is asked and take no thanks or report for a question."""

from collections.abc import Mapping
from itertools import combinations

from tac_plugin.colleagues.colleague import Rule

_ASKS = (
    r"\?|\b(?<!all I )(?<!what I )(?:please|could|can you|would|(?:I|we).d (?:like|love)|tell|let me know|send|give"
    r"|share|list|need|want|confirm|know your|collecting|gathering|asking|wondering|looking for"
    r"|who|which|where|when|how|what(?! I))\b"
)
_GOES_ON = r"\b(?:can|know|also|and (?:your|the)|next|now|but)\b"

THANKS = Rule(
    rf"^(?!.*(?:{_ASKS}|{_GOES_ON}))\W*(?:\w+\W+){{0,4}}(?:thanks?|cheers|got it|noted|understood|much appreciated)\b",
    "You're welcome.",
)
"""For a message that opens with thanks and asks for nothing. It goes before rules whose words such a note repeats."""


def any_of(*words: str) -> str:
    """A pattern for a word that starts like one of `words`, which are patterns themselves."""
    return rf"\b(?:{'|'.join(words)})"


def all_of(*patterns: str) -> str:
    """A pattern for a message that matches each of `patterns`, in any order."""
    return "^" + "".join(f"(?=.*(?:{pattern}))" for pattern in patterns)


def on_hearing(pattern: str, say: str) -> Rule:
    """For a message that matches `pattern` and asks for nothing."""
    return Rule(rf"^(?!.*(?:{_ASKS})).*(?:{pattern})", say)


def answering(topics: Mapping[str, str], in_general: str = "") -> list[Rule]:
    """A line for each topic whose pattern is in the message. A question that fits only `in_general` gets them all."""
    groups = (group for size in range(len(topics), 0, -1) for group in combinations(topics, size))
    rules = [Rule(all_of(*group), "\n".join(topics[topic] for topic in group)) for group in groups]
    return [THANKS, *rules, *([Rule(in_general, "\n".join(topics.values()))] if in_general else [])]
