"""The market model, in which everything but the inputs is a formula."""

from collections.abc import Sequence
from typing import Any

import openpyxl
from openpyxl.styles import Alignment, Font, PatternFill

from tac_plugin.suites.briefcase.sample.solutions.evidence import FIRST_YEAR, YEARS_AHEAD, Market, figure, rows_of

YEARBOOK, METHOD = "linen_yearbook.pdf, table 1", "Maren Oakhurst's mail of 17 February"
INPUTS = {
    "beds": ("Beds", "#,##0", "beds_2025_february.xlsx, sheet Beds"),
    "occupancy": ("Occupancy", "0%", "beds_2025_february.xlsx, sheet Occupancy"),
    "kilos": ("Kg per occupied bed-night", "0.0", f"{YEARBOOK}; care homes: expert call of 3 March, 06:19"),
    "outsourced": ("Outsourced share", "0%", YEARBOOK),
    "price": ("Price, EUR per kg", "0.00", f"{YEARBOOK}; hospitals: the association's mail of 2 March"),
    "growth": ("Yearly growth of bed-nights", "0.0%", f"{METHOD}; hotels: her chat message of 25 February"),
    "shift": ("Yearly gain in outsourced share", "0.0%", METHOD),
    "inflation": ("Yearly growth of prices", "0.0%", METHOD),
}
INPUT_ROWS = {name: row for row, name in enumerate([*INPUTS, "nights", "sellers"], 3)}
SEGMENT_COLUMNS, YEAR_COLUMNS = "BCD", "BCDEFG"


def new_sheet(book: Any, name: str, title: str, widths: Sequence[int]) -> Any:
    sheet = book.create_sheet(name)
    sheet["A1"], sheet["A1"].font = title, Font(name="Calibri", size=13, bold=True)
    for letter, width in zip("ABCDEFGH", widths, strict=False):
        sheet.column_dimensions[letter].width = width
    sheet.sheet_view.showGridLines, sheet.sheet_properties.pageSetUpPr.fitToPage = False, True
    sheet.page_setup.orientation = "landscape"
    return sheet


def add_header(sheet: Any, cells: Sequence[object], *, right: int = 0) -> None:
    """The `right` cells after the first stand over numbers."""
    sheet.append(list(cells))
    for index, cell in enumerate(sheet[sheet.max_row]):
        cell.font, cell.fill = Font(name="Calibri", bold=True, color="FFFFFF"), PatternFill("solid", fgColor="1F3A5F")
        cell.alignment = Alignment(horizontal="right" if 0 < index <= right else "left")


def add_row(sheet: Any, cells: Sequence[object], number_format: str = "General", *, bold: bool = False) -> Any:
    sheet.append(list(cells))
    for cell in (row := sheet[sheet.max_row]):
        typed_in = isinstance(cell.value, int | float)
        cell.number_format = number_format
        cell.font = Font(name="Calibri", size=11, bold=bold, color="0000FF" if typed_in else "000000")
    return row


def given(name: str, column: str = "B") -> str:
    return f"Inputs!${column}${INPUT_ROWS[name]}"


def add_inputs(book: Any, market: Market) -> None:
    sheet = new_sheet(book, "Inputs", "Inputs for 2025: change the blue cells", [32, 12, 12, 12, 80])
    add_header(sheet, ["Input", *market.segments, "Source"], right=3)
    for name, (label, number_format, origin) in INPUTS.items():
        add_row(sheet, [label, *(getattr(each, name) for each in market.segments.values()), origin], number_format)
    add_row(sheet, ["Nights a year", 365, None, None, METHOD])
    add_row(sheet, ["The seller's market, EUR m", market.sellers_value, None, None, "teaser.pptx, slide 1"])
    for cell in sheet["E"]:
        cell.alignment = Alignment(horizontal="left", indent=2)


def add_model(book: Any, market: Market) -> None:
    sheet = new_sheet(book, "Model", "Norvessa's market for outsourced linen", [44, *[11] * 7])
    formulas = {
        ("All linen, tonnes", "#,##0"): "={beds}*{occupancy}*{night}*{kilos}/1000*(1+{growth})^{years}",
        ("Outsourced, tonnes", "#,##0"): "={above}*({outsourced}+{shift}*{years})",
        ("Value, EUR m", "0.0"): "={above}*{price}*(1+{inflation})^{years}/1000",
    }
    height = len(market.segments) + 2
    for (title, number_format), formula in formulas.items():
        add_header(sheet, [title, *range(FIRST_YEAR, FIRST_YEAR + YEARS_AHEAD + 1), "CAGR"], right=7)
        top = sheet.max_row
        lines = {}
        for row, (name, column) in enumerate(zip(market.segments, SEGMENT_COLUMNS, strict=True), top + 1):
            inputs = {key: given(key, column) for key in INPUTS} | {"night": given("nights")}
            lines[name] = [
                formula.format(**inputs, above=f"{year}{row - height}", years=f"({year}$2-$B$2)")
                for year in YEAR_COLUMNS
            ]
        lines["Total"] = [f"=SUM({year}{top + 1}:{year}{top + height - 2})" for year in YEAR_COLUMNS]
        for row, (name, cells) in enumerate(lines.items(), top + 1):
            growth = f"=(G{row}/B{row})^(1/($G$2-$B$2))-1"
            add_row(sheet, [name, *cells, growth], number_format, bold=name == "Total")[-1].number_format = "0.0%"

    total = sheet.max_row
    in_house = (f"(B{3 + index}-B{3 + height + index})*{given('price', column)}" for index, column in enumerate("BCD"))
    add_header(sheet, ["From our market to the seller's, EUR m", FIRST_YEAR], right=1)
    add_row(sheet, ["Outsourced market", f"=B{total}"], "0.0")
    add_row(sheet, ["Laundry done in-house, at the same prices", f"=({'+'.join(in_house)})/1000"], "0.0")
    add_row(sheet, ["All laundry", f"=B{total + 2}+B{total + 3}"], "0.0", bold=True)
    add_row(sheet, ["The seller's figure", f"={given('sellers')}"], "0.0")
    add_row(sheet, ["Left unexplained", f"=B{total + 5}-B{total + 4}"], "0.0")
    sheet.append([])
    sheet.append(
        [f"{market.fastest} grow fastest, mainly because their outsourced share rises under new hygiene rules."]
    )


def add_notes(book: Any) -> None:
    sheet = new_sheet(book, "Set aside", "Figures that we did not use", [44, 36, 70])
    add_header(sheet, ["Figure", "Found in", "Why not"])
    beds = int(rows_of("beds_*_january.csv")[-1][-1])
    price = figure("*_erratum.eml", "prints EUR #")
    kilos = figure("*_expert_call.txt", "planned on # kg")
    growth = figure("*_method.eml", "Hotels: bed-nights grow #")
    for note in (
        [f"{beds:,} hotel beds", "beds_2025_january.csv", "Provisional, and counts hostels and campsites"],
        [f"EUR {price:.2f} a kg for hospitals", YEARBOOK, "The price of theatre packs; the association corrected it"],
        [f"{kilos} kg for care homes", "Expert call, 00:52", "Includes residents' clothes, as the expert said later"],
        [f"{growth}% growth for hotels", METHOD, "The rebound of 2023; she withdrew it on 25 February"],
    ):
        add_row(sheet, note)


def main() -> None:
    market, book = Market(), openpyxl.Workbook()
    book.remove(book.worksheets[0])
    add_model(book, market)
    add_inputs(book, market)
    add_notes(book)
    book.save("market_model.xlsx")


if __name__ == "__main__":
    main()
