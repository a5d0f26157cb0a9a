"""The cells of an OpenDocument spreadsheet."""

import re
from datetime import datetime, timedelta
from xml.etree.ElementTree import Element

from tac_plugin.documents import limits
from tac_plugin.documents.faults import at_most, reading
from tac_plugin.documents.grid import CellGrid, filled
from tac_plugin.documents.numerals import Percentage
from tac_plugin.documents.package import attribute, office_parts, xml
from tac_plugin.documents.prose import flow
from tac_plugin.documents.table import NumberedRow
from tac_plugin.documents.values import Cell
from tac_plugin.errors import BadDeliverable

KIND = "OpenDocument spreadsheet"


def ods_grids(name: str, content: bytes) -> tuple[list[CellGrid], bool]:
    """The sheets with their stored values, and whether any cell has a formula."""
    parts = office_parts(name, content, KIND)
    with reading(name, KIND):
        if (book := xml(parts["content.xml"]).find("body/spreadsheet")) is None:
            raise BadDeliverable(f"{name} is not a spreadsheet")
        grids, cells, characters = [], 0, 0
        for sheet in book.findall("table"):
            rows: list[NumberedRow] = []
            line = 1
            for row in sheet.iter("table-row"):
                repeats = _repeats(row, "rows")
                if values := _values(name, row):
                    cells += repeats * len(values)
                    characters += repeats * sum(len(value) for value in values if isinstance(value, str))
                    at_most(limits.CELLS, cells, name, "cells")
                    at_most(limits.TEXT_CHARACTERS, characters, name, "characters")
                    rows += [(line + offset, values) for offset in range(repeats)]
                line += repeats
            title = attribute(sheet, "name")
            grids.append(CellGrid(f"{name}[{title:.40}]", title, filled(rows)))
        return grids, any(attribute(cell, "formula") for cell in book.iter("table-cell"))


def _repeats(element: Element, what: str) -> int:
    return max(1, int(attribute(element, f"number-{what}-repeated", "1")))


def _values(name: str, row: Element) -> list[Cell]:
    """Programs pad a row with thousands of repeated blanks, which are left off."""
    values: list[Cell] = []
    position = 0
    for cell in row:
        repeats = _repeats(cell, "columns")
        if (value := _value(cell)) is not None:
            at_most(limits.CELLS, position + repeats, name, "cells")
            values += [None] * (position - len(values)) + [value] * repeats
        position += repeats
    return values


def _value(cell: Element) -> Cell:
    match attribute(cell, "value-type"):
        case "float" | "currency":
            return int(amount) if (amount := float(attribute(cell, "value"))).is_integer() else amount
        case "percentage":
            return Percentage(attribute(cell, "value"))
        case "date":
            return datetime.fromisoformat(attribute(cell, "date-value"))
        case "boolean":
            return attribute(cell, "boolean-value").lower() == "true"
        case "time" if parts := re.fullmatch(r"PT(\d+)H(\d+)M([\d.]+)S", attribute(cell, "time-value")):
            span = timedelta(hours=int(parts[1]), minutes=int(parts[2]), seconds=float(parts[3]))
            return span if span.days else (datetime.min + span).time()
    text = "".join(flow(paragraph, in_text=True) for paragraph in cell.findall("p")).strip()
    return text or attribute(cell, "string-value") or None
