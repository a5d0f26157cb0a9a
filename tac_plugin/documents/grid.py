"""Finding the table in a grid of cells: which sheet, and which row is its header."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from tac_plugin.documents import limits
from tac_plugin.documents.faults import at_most, listed
from tac_plugin.documents.numerals import DecimalMark, is_number
from tac_plugin.documents.table import NumberedRow, Table
from tac_plugin.documents.values import Cell, label, normalise, text_of
from tac_plugin.errors import BadDeliverable

_TITLE_ROWS = 3


@dataclass(frozen=True)
class CellGrid:
    source: str
    name: str
    rows: list[NumberedRow]
    """The rows that are not blank."""
    decimal_mark: DecimalMark | None = "."
    hidden: bool = False

    def text(self) -> str:
        return "\n".join("\t".join(map(text_of, cells)).strip("\t") for _, cells in self.rows)

    def header(self, columns: Sequence[str] = ()) -> int | None:
        """The header's index in `rows`, or None if no row has all of `columns`."""
        top = self.rows[: limits.HEADER_ROWS]
        if not top:
            return None
        likely = _likely_header(top)
        wanted = set(map(label, columns))
        fitting = [index for index, (_, cells) in enumerate(top) if wanted <= set(map(label, cells))]
        return likely if likely in fitting else next(iter(fitting), None)

    def table(self, header: int) -> Table:
        at_most(limits.CELLS, len(self.rows) * len(self.rows[header][1]), self.source, "cells")
        return Table(self.source, self.rows[header][1], self.rows[header + 1 :], self.decimal_mark)

    def guessed_table(self) -> Table:
        table = self.table(self.header() or 0)
        if len(table.columns) > 1:
            return table
        # In a single column a title looks like a header, so the name that is asked for decides.
        return table.or_else([self.table(index) for index in range(min(len(self.rows), _TITLE_ROWS + 1))])


def filled(rows: Iterable[NumberedRow]) -> list[NumberedRow]:
    return [(line, cells) for line, cells in rows if any(cell is not None and text_of(cell) for cell in cells)]


def sheet_named(file: str, names: Sequence[str], wanted: str) -> str:
    alike = [name for name in names if label(name) == label(wanted)]
    found = [name for name in alike if normalise(name) == normalise(wanted)] or alike
    if len(found) != 1:
        count = "several sheets named" if found else "no sheet"
        raise BadDeliverable(f"{file} has {count} {wanted!r}; it has {listed(names)}")
    return found[0]


def find_table(file: str, grids: Sequence[CellGrid], sheet: str | None, columns: Sequence[str]) -> Table:
    if sheet is not None:
        name = sheet_named(file, [grid.name for grid in grids], sheet)
        grids = [grid for grid in grids if grid.name == name]
    grids = sorted((grid for grid in grids if grid.rows), key=lambda grid: grid.hidden)
    if not grids:
        raise BadDeliverable(f"{file} holds no table" + (f" in sheet {sheet!r}" if sheet else ""))
    if not columns:
        return grids[0].guessed_table()
    for grid in grids:
        if (header := grid.header(columns)) is not None:
            return grid.table(header)
    tables = [grid.guessed_table() for grid in grids]
    nearest = max(tables, key=lambda table: sum(column in table.columns for column in columns))
    missing = listed(column for column in columns if column not in nearest.columns)
    raise BadDeliverable(f"{nearest.source} has no column {missing}; it has {listed(nearest.columns)}")


def _likely_header(rows: list[NumberedRow]) -> int:
    """Titles and notes fill fewer cells than the table's own rows."""
    used = [[position for position, cell in enumerate(cells) if text_of(cell)] for _, cells in rows]
    widths = Counter(len(positions) for positions in used if len(positions) > 1)
    if not widths:
        return _under_title(rows)
    usual = max(widths, key=lambda width: (widths[width], width))
    wide = [index for index, positions in enumerate(used) if len(positions) >= usual]
    first = next((index for index in wide if not text_of(rows[index][1][used[index][0]]).endswith(":")), wide[0])
    if first and all(map(_is_words, filter(text_of, rows[first - 1][1]))):
        # A header is narrower than its rows where a column, such as an index or a remark, has no name.
        above, here = used[first - 1], used[first]
        has_figures = not all(map(_is_words, filter(text_of, rows[first][1])))
        if has_figures and (above == here[1:] or (len(above) > 1 and above == here[:-1])):
            return first - 1
    return first


def _under_title(rows: list[NumberedRow]) -> int:
    """In a single column, only a gap sets a title apart."""
    lines = [line for line, _ in rows[: _TITLE_ROWS + 2]]
    for index in range(1, len(lines) - 1):
        if lines[index] > lines[index - 1] + 1 and lines[index + 1] == lines[index] + 1:
            return index if len(" ".join(map(text_of, rows[0][1])).split()) > 1 else 0
    return 0


def _is_words(cell: Cell) -> bool:
    return isinstance(cell, str) and not is_number(cell) and any(character.isalpha() for character in cell)
