"""What a careful reader takes from `shared/` and `week/` in the working folder. Money is in EUR million."""

import csv
import json
import re
from dataclasses import dataclass
from email import message_from_bytes, policy
from pathlib import Path
from typing import Any

import docx
import openpyxl
import pptx
import pypdf

FIRST_YEAR, YEARS_AHEAD = 2025, 5
TARGET = "Brindlewick Linen"
NUMBER = r"(\d+(?:\.\d+)?)"


def source(name: str) -> Path:
    (path,) = (path for part in ("shared", "week") for path in Path(part).rglob(name))
    return path


def text_of(name: str) -> str:
    """On one line."""
    match (path := source(name)).suffix:
        case ".eml":
            parts = [message_from_bytes(path.read_bytes(), policy=policy.default).get_content()]
        case ".pdf":
            parts = [page.extract_text() for page in pypdf.PdfReader(path).pages]
        case ".docx":
            parts = [paragraph.text for paragraph in docx.Document(str(path)).paragraphs]
        case ".pptx":
            parts = [shape.text for slide in pptx.Presentation(str(path)).slides for shape in slide.shapes]
        case ".json":
            parts = [post["text"] for post in json.loads(path.read_bytes())]
        case _:
            parts = [path.read_text(encoding="utf-8")]
    return " ".join(" ".join(parts).split())


def find(name: str, pattern: str) -> tuple[str, ...]:
    """`#` in the pattern stands for a number."""
    if not (found := re.search(pattern.replace("#", NUMBER), text_of(name))):
        raise LookupError(f"{name} has nothing like {pattern!r}")
    return found.groups()


def figure(name: str, pattern: str) -> float:
    return float(find(name, pattern)[0])


def rows_of(name: str, sheet: str = "") -> list[Any]:
    if sheet:
        return list(openpyxl.load_workbook(source(name))[sheet].values)
    return list(csv.reader(source(name).read_text(encoding="utf-8").splitlines()))


@dataclass(frozen=True)
class SegmentFigures:
    beds: int
    occupancy: float
    kilos: float
    outsourced: float
    price: float
    growth: float
    shift: float
    inflation: float

    def value(self, years: int = 0) -> float:
        kilos = self.beds * self.occupancy * 365 * self.kilos * (1 + self.growth) ** years
        return kilos * (self.outsourced + self.shift * years) * self.price * (1 + self.inflation) ** years / 1e6


def yearly(first: float, last: float) -> float:
    return float((last / first) ** (1 / YEARS_AHEAD) - 1)


def read_segments() -> dict[str, SegmentFigures]:
    header, *_, national = rows_of("beds_*_february.xlsx", "Beds")
    occupancy = dict(rows_of("beds_*_february.xlsx", "Occupancy"))
    inflation = figure("*_method.eml", "prices rise #%") / 100
    segments = {}
    for name, beds in zip(header[1:], national[1:], strict=True):
        kilos, outsourced, price = find("linen_yearbook.pdf", rf"{name} (\S+) #% #")
        growth, shift = find("*_method.eml", f"{name}: bed-nights grow #% a year; outsourced share gains #")
        if name == "Hospitals":
            (price,) = find("*_erratum.eml", "hospital linen is EUR #")
        elif name == "Care homes":
            (kilos,) = find("*_expert_call.txt", "Linen alone is # kg")
        else:
            (growth,) = find("2026-02-25.json", "Use #% a year for hotel")
        rates = float(kilos), float(outsourced) / 100, float(price), float(growth) / 100, float(shift) / 100
        segments[name] = SegmentFigures(beds, occupancy[name], *rates, inflation)
    return segments


class Market:
    def __init__(self) -> None:
        self.segments = read_segments()
        self.value = sum(each.value() for each in self.segments.values())
        self.future_value = sum(each.value(YEARS_AHEAD) for each in self.segments.values())
        self.growth = yearly(self.value, self.future_value)
        self.growths = {name: yearly(each.value(), each.value(YEARS_AHEAD)) for name, each in self.segments.items()}
        self.fastest = max(self.growths, key=self.growths.__getitem__)
        self.sellers_value = figure("teaser.pptx", "market of EUR #m")

        (table,) = find("linen_yearbook.pdf", "Revenue, EUR m (.*) Some sixty")
        revenues = {name: float(amount) for name, amount in re.findall(rf"(\w+ \w+)[ *]+{NUMBER}", table)}
        revenues["Corvane Textiles"] -= figure("linen_yearbook.pdf", "EUR #m from workwear")
        merged = find("trade_courier.html", r"(\w+ \w+) has bought (\w+ \w+)")
        revenues[" with ".join(name.split()[0] for name in merged)] = sum(revenues.pop(name) for name in merged)
        self.suppliers = dict(sorted(revenues.items(), key=lambda supplier: -supplier[1]))
        self.leader = next(iter(self.suppliers))
        self.rank = ("first", "second", "third", "fourth")[list(self.suppliers).index(TARGET)]
        self.share = self.suppliers[TARGET] / self.value


class Target:
    def __init__(self) -> None:
        earnings = {label: amounts for label, *amounts in rows_of("accounts.xlsx", "Earnings")}
        self.revenues: dict[int, float] = dict(zip(earnings["EUR m"], earnings["Revenue"], strict=True))
        self.flood_revenue, self.flood_ebitda = map(float, find("*_answers.eml", "EUR #m of revenue and EUR #m"))
        self.revenue = self.revenues[FIRST_YEAR] - self.flood_revenue
        self.sellers_ebitda: float = earnings["Adjusted EBITDA"][-1]
        self.boiler_repairs: float = earnings["Add back: exceptional boiler repairs"][-1]
        self.ebitda = self.sellers_ebitda - self.boiler_repairs - self.flood_ebitda

        self.group, brands = find("teasel/2026-02-27.json", r"(\w+ Group) owns (.*), says")
        ledger = [(name, segment, int(amount) / 1000) for name, segment, _, amount in rows_of("sales_ledger.csv")[1:]]
        self.brands = {name: amount for name, _, amount in ledger if name in brands}
        self.group_revenue = sum(self.brands.values())
        self.sales = {
            segment: sum(amount for _, other, amount in ledger if other == segment)
            for _, segment, _ in ledger
            if segment != "Other"
        }
        (self.contract_end,) = find("contract_summary.pdf", r"Framework .*?\) (\d+ \w+ \d+)")
        (self.gas_end,) = find("contract_summary.pdf", r"fixed price (\d+ \w+ \d+)")
        self.gas_rise = figure("plant_visit.docx", "will add EUR #m")

        plants = docx.Document(str(source("plant_visit.docx"))).tables[0]
        capacity, washed = (sum(int(cell.text) for cell in plants.columns[index].cells[1:]) for index in (1, 2))
        self.utilisation = washed / capacity / figure("plant_visit.docx", "leaves # shifts")
        self.sellers_utilisation = figure("teaser.pptx", "only #% full") / 100

        debt = dict(rows_of("accounts.xlsx", "Debt"))
        self.leases: float = debt["Lease liabilities"]
        self.net_debt: float = debt["Bank loans"] + self.leases - debt["Cash"]
        self.asking_price = figure("teaser.pptx", "enterprise value of EUR #m")
        self.multiple = self.asking_price / self.ebitda
        self.ceiling = figure("*_committee.eml", "limit to #x")
        self.top_price = self.ceiling * self.ebitda
