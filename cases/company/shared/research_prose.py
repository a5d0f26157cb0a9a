"""Filler that reads like a research paper."""

from random import Random

SUBJECTS = ("The planner", "Our baseline", "The smaller model", "A greedy search", "The reranker", "Each variant")
VERBS = ("reduces", "underestimates", "recovers", "is sensitive to", "barely changes", "predicts", "amplifies")
OBJECTS = (
    *("the delay between dependent tasks", "the share of missed deadlines", "the cost of replanning"),
    *("noise in the estimates", "the length of the critical path", "disagreement between annotators"),
)
CONDITIONS = (
    *("when the backlog is long", "on boards with few labels", "once duplicates are removed", "in all but one trial"),
    *("if the context is truncated", "as earlier work suggests", "for reasons that the appendix explores"),
)


def paragraphs(rng: Random, count: int) -> list[str]:
    return [" ".join(sentence(rng) for _ in range(rng.randint(6, 11))) for _ in range(count)]


def sentence(rng: Random) -> str:
    citation = f" [{rng.randint(1, 40)}]" * (rng.random() < 0.2)
    return " ".join(rng.choice(part) for part in (SUBJECTS, VERBS, OBJECTS, CONDITIONS)) + f"{citation}."


def references(rng: Random, authors: list[str], count: int) -> list[str]:
    return [
        f"[{number}] {', '.join(rng.sample(authors, 3))}. On {rng.choice(OBJECTS)} {rng.choice(CONDITIONS[:3])}. "
        f"Journal of Work Planning, volume {rng.randint(3, 40)}, {rng.randint(2009, 2024)}."
        for number in range(1, count + 1)
    ]
