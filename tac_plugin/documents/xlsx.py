"""Excel workbooks. This module loads openpyxl, so it is imported on first use."""

import io
import re
from collections import Counter
from typing import Any

from openpyxl import Workbook, load_workbook
from openpyxl.chartsheet import Chartsheet
from openpyxl.utils.cell import range_boundaries
from openpyxl.worksheet.formula import ArrayFormula, DataTableFormula

from tac_plugin.documents import limits
from tac_plugin.documents.faults import at_most, reading
from tac_plugin.documents.grid import CellGrid, filled, sheet_named
from tac_plugin.documents.numerals import Percentage
from tac_plugin.documents.package import office_parts
from tac_plugin.documents.values import Cell
from tac_plugin.errors import BadDeliverable

KIND = "Excel workbook"


class HandedInWorkbook(Workbook):
    """Finds a sheet whatever its case and spacing, and blames the agent for a missing one."""

    file_name: str

    def __repr__(self) -> str:
        return f"<{self.file_name}>"

    def __getitem__(self, key: str) -> Any:
        exact = key if key in self.sheetnames else sheet_named(self.file_name, self.sheetnames, key)
        if isinstance(sheet := super().__getitem__(exact), Chartsheet):
            raise BadDeliverable(f"the sheet {exact!r} of {self.file_name} is a chart, and has no cells")
        return sheet


def load(name: str, content: bytes, *, stored_values: bool = False) -> Workbook:
    _check_before_loading(name, content)
    with reading(name, KIND):
        book = load_workbook(io.BytesIO(content), data_only=stored_values, keep_links=False)
        spanned = sum(sheet.max_row * sheet.max_column for sheet in book.worksheets)
        at_most(limits.CELLS, spanned, name, "cells between A1 and the last cell of its sheets")
        characters = sum(len(cell.value) for cell in _cells(book) if isinstance(cell.value, str))
        at_most(limits.TEXT_CHARACTERS, characters, name, "characters")
    book.__class__ = HandedInWorkbook
    vars(book)["file_name"] = name
    return book


def has_formulas(book: Workbook) -> bool:
    return any(cell.data_type == "f" for cell in _cells(book))


def fill_in(name: str, book: Workbook, recalculated: Workbook) -> None:
    """Put results in place of formulas. All else stays as the agent saved it, not as LibreOffice would."""
    with reading(name, KIND):
        for cell in [cell for cell in _cells(book) if cell.data_type == "f"]:
            results = recalculated[recalculated.sheetnames[book.sheetnames.index(cell.parent.title)]]
            spilled = isinstance(cell.value, ArrayFormula | DataTableFormula) and cell.value.ref
            left, top, right, bottom = _bounds(spilled or cell.coordinate)
            for row in results.iter_rows(top, bottom, left, right):
                for result in row:
                    target = cell.parent.cell(result.row, result.column)
                    target.value, target.data_type = result.value, result.data_type
                    if target.number_format == "General":
                        target.number_format = result.number_format


def grids(name: str, book: Workbook) -> list[CellGrid]:
    with reading(name, KIND):
        return [
            CellGrid(
                f"{name}[{sheet.title:.40}]",
                sheet.title,
                filled((line, [_value(cell) for cell in row]) for line, row in enumerate(sheet.iter_rows(), 1)),
                hidden=sheet.sheet_state != "visible",
            )
            for sheet in book.worksheets
        ]


def _cells(book: Workbook) -> list[Any]:
    # `iter_rows` would create every blank cell on the way.
    return [cell for sheet in book.worksheets for cell in vars(sheet)["_cells"].values()]


def _value(cell: Any) -> Cell:
    value: Cell = cell.value
    if type(value) in (int, float) and "%" in re.sub(r'"[^"]*"|[\\_].', "", cell.number_format):
        return Percentage(cell.value)
    return value


def _bounds(reference: str) -> tuple[int, int, int, int]:
    left, top, right, bottom = range_boundaries(reference)
    return left or 1, top or 1, right or 16_384, bottom or 1_048_576


def _check_before_loading(name: str, content: bytes) -> None:
    """openpyxl makes an object for each cell of a merged or linked range, and reads a part anew for each sheet."""
    elements = Counter[str]()
    covered = sheets = 0

    def visit(part: str, tag: str, attributes: dict[str, str]) -> None:
        nonlocal covered, sheets
        elements[part] += 1
        sheets += tag == "sheet"
        spills = tag == "f" and attributes.get("t") != "shared"
        if (spills or tag in ("mergeCell", "hyperlink", "comment")) and attributes.get("ref"):
            left, top, right, bottom = _bounds(attributes["ref"])
            covered += (abs(right - left) + 1) * (abs(bottom - top) + 1)
            at_most(limits.RANGE_CELLS, covered, name, "cells in merged, linked or array ranges")

    office_parts(name, content, KIND, visit)
    at_most(limits.SHEETS, sheets, name, "sheets")
    at_most(5 * limits.XML_ELEMENTS, sheets * max(elements.values(), default=0), name, "XML elements to read")
