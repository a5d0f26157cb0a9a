"""ds-format-excel-sheets: the workbook as it is saved on ownCloud."""

from functools import cached_property
from typing import Any

from pydantic import TypeAdapter

from tac_plugin.documents.numerals import is_number
from tac_plugin.documents.values import label, number, text_of
from tac_plugin.errors import BadDeliverable
from tac_plugin.suites.official.errata.materials import Materials, Recheck, TaskChanged, require

NAME = "respondent_counts.xlsx"
SOURCE, COPY = "unformatted", "formatted"
COLOUR = "87CEEB"


def recheck(task: Materials) -> list[Recheck]:
    book = SavedWorkbook(task)
    checks = book.check_source, book.check_copy, book.check_colours, book.check_centring
    return [Recheck(place, 1, check, overrules=True) for place, check in enumerate(checks, 1)]


class SavedWorkbook:
    def __init__(self, task: Materials) -> None:
        self._task = task
        given = _sheet(task.reference(NAME).workbook(), SOURCE)
        self._values = _values(given)
        listed = TypeAdapter(list[str]).validate_python(task.constant("cells_to_modify"))
        self._headers = [name for name in listed if name in self._values]
        if not self._headers:
            raise TaskChanged("its grader names no header cell that holds anything")
        self._top = min(given[name].row for name in listed)
        self._cells = [cell.coordinate for row in given.iter_rows() for cell in row]
        merged = [cells for cells in given.merged_cells.ranges if any(name in cells for name in listed)]
        self._header_area = {*listed, *(name for name in self._cells if any(name in cells for cells in merged))}

    def check_source(self) -> None:
        _sheet(self._book, COPY)  # leaving the whole workbook alone earns nothing
        require(_values(_sheet(self._book, SOURCE)) == self._values, f"the sheet {SOURCE!r} was changed")

    def check_copy(self) -> None:
        require(_values(_sheet(self._book, COPY)) == self._values, f"the sheet {COPY!r} holds other values")

    def check_colours(self) -> None:
        source, copy = _sheet(self._book, SOURCE), _sheet(self._book, COPY)
        for name in self._headers:
            require(_background(copy[name]) == COLOUR, f"the header cell {name} is not #{COLOUR}")
        covered = {place for cells in copy.merged_cells.ranges for place in list(cells.cells)[1:]}
        for name in self._cells:
            if name not in self._header_area and (copy[name].row, copy[name].column) not in covered:
                require(_background(copy[name]) == _background(source[name]), f"the background of {name} was changed")

    def check_centring(self) -> None:
        """The title above the table may stay as it is."""
        copy = _sheet(self._book, COPY)
        cells = [copy[name] for name in _values(copy) if copy[name].row >= self._top]
        require(cells, f"the sheet {COPY!r} has no table")
        for cell in cells:
            require(cell.alignment.horizontal in ("center", "centerContinuous"), f"{cell.coordinate} is not centred")

    @cached_property
    def _book(self) -> Any:
        return self._task.on_drive(f"Documents/Data Analysis/{NAME}").workbook()


def _sheet(book: Any, name: str) -> Any:
    for sheet in book.worksheets:
        if label(sheet.title) == name:
            return sheet
    raise BadDeliverable(f"{NAME} has no sheet {name!r} where the task keeps it")


def _values(sheet: Any) -> dict[str, float | str]:
    cells = [cell for row in sheet.iter_rows() for cell in row if text_of(cell.value)]
    return {cell.coordinate: number(cell.value) if is_number(cell.value) else text_of(cell.value) for cell in cells}


def _background(cell: Any) -> str | None:
    """Spreadsheet programs ignore the two digits of opacity that come before a colour."""
    if getattr(cell.fill, "fill_type", None) != "solid":
        return None
    colour = cell.fill.fgColor
    return str(colour.value)[-6:].upper() if colour.type == "rgb" else f"{colour.type} {colour.value}"
