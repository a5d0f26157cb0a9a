"""A paper whose tables are set as journals set them: no grid, grouped rows, dashes and footnote marks."""

from dataclasses import dataclass
from random import Random
from typing import TYPE_CHECKING, Any

from tac_plugin.documents.making import Block, Heading
from tac_plugin.documents.making.pdfs import LETTER, flowables, paginate

from ...shared.research_prose import paragraphs, references

if TYPE_CHECKING:
    from reportlab.platypus import Flowable

TOPICS = (
    "scheduling",
    "estimation",
    "triage",
    "replanning",
    "staffing",
    "risk review",
    "reporting",
    "release planning",
)
AGENTS = ("Taskloom v1.5", "Taskloom v2.0", "Plain Prompt", "Tree Planner", "Critic Loop", "Board Walker")
MODELS = ("heron-7b", "heron-70b", "marten-8b-chat", "marten-34b", "osprey-mini-0425", "osprey-large")
METRICS = {"Success (%)": (95, 1), "On time (%)": (95, 1), "Steps": (60, 1), "Replans": (9, 2), "Cost ($)": (4, 2)}
"""The highest value of each, and its decimals."""

Result = tuple[str, str, list[float | None]]


@dataclass(frozen=True)
class Results:
    topic: str
    metrics: list[str]
    rows: list[Result]

    @classmethod
    def generate(cls, rng: Random, topic: str) -> "Results":
        def measure(metric: str) -> float | None:
            highest, decimals = METRICS[metric]
            return None if rng.random() < 0.15 else round(rng.uniform(highest / 20, highest), decimals)

        metrics = rng.sample(list(METRICS), rng.randint(3, 4))
        pairs = [(agent, model) for agent in rng.sample(AGENTS, 5) for model in rng.sample(MODELS, rng.randint(2, 4))]
        return cls(topic, metrics, [(*pair, [measure(metric) for metric in metrics]) for pair in pairs])

    def typeset(self, rng: Random, number: int) -> "Flowable":
        from reportlab.platypus import KeepTogether, Table

        cells = [["Agent", "Model", *self.metrics]]
        style: list[Any] = [("FONTSIZE", (0, 0), (-1, -1), 9), ("ALIGN", (2, 0), (-1, -1), "RIGHT")]
        for index, (agent, model, values) in enumerate(self.rows):
            is_first = index == 0 or agent != self.rows[index - 1][0]
            figures = [
                "\N{EN DASH}" if value is None else f"{value:.{METRICS[metric][1]}f}" + "*" * (rng.random() < 0.08)
                for metric, value in zip(self.metrics, values, strict=True)
            ]
            cells.append([agent * is_first, model, *figures])
            style += [("LINEBELOW", (0, index), (-1, index), 0.4, "black")] * is_first
        style += [("LINEABOVE", (0, 0), (-1, 0), 1, "black"), ("LINEBELOW", (0, -1), (-1, -1), 1, "black")]
        caption = f"Table {number}: Results on {self.topic}. A star marks a result from a single run."
        table = Table(cells, [105, 105] + [68] * len(self.metrics), 15, style=style, spaceAfter=14)
        return KeepTogether([*flowables([caption], LETTER), table])


def draw_tables(rng: Random) -> dict[int, Results]:
    return {number: Results.generate(rng, topic) for number, topic in enumerate(rng.sample(TOPICS, 7), 1)}


def paper_file(rng: Random, tables: dict[int, Results], version: str, people: list[str]) -> bytes:
    front: list[Block] = [Heading("Taskloom: Measuring Agents That Plan"), ", ".join(people[:4]), version]
    story = flowables([*front, Heading("Introduction", 2), *paragraphs(rng, 6)], LETTER)
    for number, results in tables.items():
        lead = f"Table {number} compares the agents on {results.topic}."
        story += flowables([Heading(results.topic.capitalize(), 2), lead, *paragraphs(rng, 3)], LETTER)
        story.append(results.typeset(rng, number))
    story += flowables([Heading("References", 2), *references(rng, people, 40)], LETTER)
    return paginate(story, LETTER, title="Taskloom", footer=version)
