"""Excel workbooks: each formula beside its recalculated result, whatever result the file stores."""

import io
import math
import re
from collections import Counter
from collections.abc import Iterator
from datetime import datetime, time
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from openpyxl import Workbook, load_workbook
from openpyxl.cell.cell import ERROR_CODES
from openpyxl.worksheet.cell_range import CellRange
from openpyxl.worksheet.formula import ArrayFormula, DataTableFormula

from . import limits, office, sheet_pictures
from .conversion import Conversion
from .package import Part, link_id
from .programs import Unreadable, parsing

LEGEND = """\
Each line is a cell. A formula is followed by -> and its result as LibreOffice recalculated it, and by the result \
stored in the file where that differs. A number's format is in braces."""
CLIPPING = "A sheet's picture ends at its last used column. Text that runs past that is whole in the file."


def convert(path: Path, conversion: Conversion) -> None:
    if not office.within_limits(path, conversion):
        return
    if _count_cells(path) > limits.CELLS:
        conversion.notes.append(f"Nothing is shown: the workbook has more than {limits.CELLS:,} cells.")
        return
    resaved = office.save_as(path, "xlsx", "xlsx")
    fresh, source = _load(resaved, results=True), path
    try:
        written = _load(path)
    except Unreadable:  # openpyxl is stricter than spreadsheet programs are
        written = _load(source := resaved)
        conversion.notes.append("Formulas are shown as LibreOffice saves them, and the stored results are not shown.")
    stored, drawings, tally = _load(source, results=True), _drawings(source, conversion), Counter[str]()

    conversion.add_section("Workbook", "\n".join([LEGEND, *[CLIPPING] * conversion.wants_pictures, *_names(written)]))
    for index, name in enumerate(written.sheetnames):
        sheet = written[name]
        # LibreOffice may change a sheet's name, such as one that is too long.
        results = fresh[name if name in fresh.sheetnames else fresh.sheetnames[index]]
        lines = [*drawings.get(name, []), *_cell_lines(sheet, stored[name], results, tally)]
        hidden = "" if sheet.sheet_state == "visible" else " (hidden)"
        conversion.add_section(f"Sheet {index + 1}: {name}{hidden}", "\n".join(lines) or "(empty)")
    if tally["absent"] or tally["different"]:
        conversion.notes.append(
            f"Of {tally['formulas']:,} formulas, {tally['absent']:,} had no stored result and {tally['different']:,} "
            "a stored result that differs. All are shown recalculated."
        )
    if tally["unknown"]:
        conversion.notes.append(
            f"{tally['unknown']:,} formulas give #NAME? in LibreOffice, which lacks some functions."
        )
    if not conversion.wants_pictures:
        conversion.notes.append("The sheets are given as text only: formatting, charts and images are not shown.")
        return
    try:
        sheet_pictures.add(office.to_pdf(path, "xlsx", "SinglePageSheets"), len(written.sheetnames), conversion)
    except Unreadable as cause:
        conversion.note_file_fault("The sheets cannot be drawn", cause)


def _count_cells(path: Path) -> int:
    with parsing(), ZipFile(path) as package:
        sheets = Part(package).main().links("worksheet").values()
        return sum(len(re.findall(rb"</(?:\w+:)?c>", package.read(sheet.name))) for sheet in sheets)


def _load(path: Path, *, results: bool = False) -> Workbook:
    with parsing():
        return load_workbook(io.BytesIO(path.read_bytes()), data_only=results, keep_links=False)


def _names(book: Workbook) -> Iterator[str]:
    for names in book.defined_names, *(sheet.defined_names for sheet in book.worksheets):
        yield from (f"Name {name} = {defined.attr_text}" for name, defined in names.items())


def _drawings(path: Path, conversion: Conversion) -> dict[str, list[str]]:
    """By sheet, its charts, text boxes and images, most of which openpyxl drops."""
    found: dict[str, list[str]] = {}
    try:
        with parsing(), ZipFile(path) as package:
            book = Part(package).main()
            parts = book.links("worksheet", "chartsheet", "dialogsheet", "xlMacrosheet")
            for entry in book.xml().iterfind("{*}sheets/{*}sheet"):
                lines = found[entry.attrib["name"]] = []
                for drawing in parts[link_id(entry)].links("drawing").values():
                    charts = drawing.links("chart").values()
                    lines += [office.describe_chart(chart.xml(), with_values=False) for chart in charts]
                    lines += [f"[Text box] {line}" for line in office.paragraphs(drawing.xml())]
                    lines += ["[Image]"] * len(drawing.links("image"))
    except Unreadable as cause:
        conversion.note_file_fault("Some charts or text boxes cannot be read", cause)
    return found


def _cells(sheet: Any) -> dict[tuple[int, int], Any]:
    """`iter_rows` would create every blank cell on the way. A chart sheet has none."""
    return vars(sheet).get("_cells", {})  # type: ignore[no-any-return]


def _cell_lines(written: Any, stored: Any, fresh: Any, tally: Counter[str]) -> Iterator[str]:
    cells, results = _cells(written), _cells(fresh)
    # Only the first cell of an array holds its formula. The others hold stored results, or are not in the file.
    filled_by = {
        place: cell.coordinate
        for cell in cells.values()
        if isinstance(cell.value, ArrayFormula | DataTableFormula)
        for place in _places(CellRange(cell.value.ref), results)
    }
    for place in sorted(cells.keys() | filled_by.keys()):
        cell = written.cell(*place)
        if cell.data_type == "f" or place in filled_by:
            result, kept = fresh.cell(*place).value, stored.cell(*place).value
            formula = _formula(cell.value) if cell.data_type == "f" else f"(filled by {filled_by[place]})"
            differs = kept is not None and not _same(kept, result)
            absent = kept is None and result is not None
            tally.update(formulas=1, absent=absent, different=differs, unknown=result == "#NAME?")
            line = f"{formula} -> {_show(result, cell)}" + (f" (stored: {_show(kept)})" if differs else "")
        else:
            line = "" if cell.value is None else _show(cell.value, cell)
        if cell.comment:
            line += f" [Comment] {' '.join(cell.comment.text.split())}"
        if line:
            yield f"{cell.coordinate}: {line}"


def _places(area: CellRange, cells: dict[tuple[int, int], Any]) -> Iterator[tuple[int, int]]:
    rows, columns = range(area.min_row, area.max_row + 1), range(area.min_col, area.max_col + 1)
    if len(rows) * len(columns) > len(cells):
        return (place for place in cells if place[0] in rows and place[1] in columns)
    return ((row, column) for row in rows for column in columns)


def _formula(value: Any) -> str:
    if isinstance(value, DataTableFormula):
        return f"{{=TABLE({value.r1 or ''},{value.r2 or ''})}}"
    return f"{{{value.text}}}" if isinstance(value, ArrayFormula) else str(value)


def _same(one: object, other: object) -> bool:
    if isinstance(one, int | float) and isinstance(other, int | float):
        return math.isclose(one, other, rel_tol=1e-9, abs_tol=1e-12)
    return one == other


def _show(value: object, cell: Any = None) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return f"{value:.15g}" + (f" {{{cell.number_format}}}" if cell and cell.number_format != "General" else "")
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, str) and value not in ERROR_CODES:
        # In quotes, so that text cannot pass for a number, a formula or another cell.
        return '"{}"'.format(value.replace('"', '""').replace("\n", "\\n"))
    return '""' if value is None else str(value).replace("\n", "\\n")
