"""A paper whose references run over several pages, and whose appendix has references of its own."""

from dataclasses import dataclass
from random import Random

from tac_plugin.documents.making import Block, Heading, PageBreak, pdf

from ...shared.research_prose import paragraphs, references

SECTIONS = ("Introduction", "Related work", "Method", "Experiments", "Discussion", "Conclusion")
APPENDICES = ("A Author contributions", "B Further results", "C Prompts")
LAST_APPENDIX = "D References for the data sets"


@dataclass(frozen=True)
class Paper:
    edition: str
    main: list[Block]
    appendix: list[Block]

    @classmethod
    def generate(cls, rng: Random, name: str, edition: str, people: list[str]) -> "Paper":
        main: list[Block] = [Heading(f"{name}: Agents That Plan Projects"), ", ".join(people[:4]), edition]
        main += [Heading("Abstract", 2), *paragraphs(rng, 1), "References and appendices follow the conclusion."]
        for number, section in enumerate(SECTIONS, 1):
            main += [Heading(f"{number} {section}", 2), *paragraphs(rng, rng.randint(5, 14))]
        main += [Heading("References", 2), *references(rng, people, rng.randint(45, 75))]

        appendix: list[Block] = []
        for section in APPENDICES:
            appendix += [Heading(section, 2), *paragraphs(rng, rng.randint(4, 12))]
        appendix += [Heading(LAST_APPENDIX, 2), *references(rng, people, 8)]
        return cls(edition, main, appendix)

    def whole(self) -> bytes:
        return pdf([*self.main, PageBreak(), *self.appendix], footer=self.edition)

    def shortened(self) -> bytes:
        return pdf(self.main, footer=self.edition)
