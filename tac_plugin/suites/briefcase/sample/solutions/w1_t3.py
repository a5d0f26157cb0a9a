"""The deck on the target."""

from collections.abc import Mapping, Sequence
from typing import Any

import pptx
from pptx.chart.data import CategoryChartData
from pptx.dml.color import RGBColor
from pptx.enum.chart import XL_CHART_TYPE
from pptx.enum.text import PP_ALIGN
from pptx.util import Pt

from tac_plugin.suites.briefcase.sample.solutions.evidence import FIRST_YEAR, Market, Target

NAVY, GREY = "1F3A5F", "606060"
COVER, TITLE_AND_CONTENT = 0, 1


def write(shape: Any, box: Sequence[int], lines: Sequence[str], size: int, colour: str = "202020") -> None:
    shape.left, shape.top, shape.width, shape.height = map(Pt, box)
    shape.text_frame.text, shape.text_frame.word_wrap = "\n".join(lines), True
    for paragraph in shape.text_frame.paragraphs:
        paragraph.alignment, paragraph.space_after = PP_ALIGN.LEFT, Pt(8)
        for run in paragraph.runs:
            run.font.size, run.font.color.rgb = Pt(size), RGBColor.from_string(colour)  # type: ignore[no-untyped-call]


def add_slide(deck: Any, title: str, points: Sequence[str], sources: str = "", *, beside: Any = None) -> None:
    """`beside` is a chart's title, number format and bars."""
    slide = deck.slides.add_slide(deck.slide_layouts[TITLE_AND_CONTENT])
    write(slide.shapes.title, (40, 20, 880, 80), [title], 28, NAVY)
    write(slide.placeholders[1], (40, 115, 430 if beside else 880, 370), points, 19 if beside else 22)
    if sources:
        write(slide.shapes.add_textbox(0, 0, 0, 0), (40, 495, 880, 30), [f"Sources: {sources}"], 11, GREY)
    if beside:
        add_chart(slide, *beside)


def add_chart(slide: Any, title: str, number_format: str, bars: Mapping[str, float]) -> None:
    data: Any = CategoryChartData(number_format)  # type: ignore[no-untyped-call]
    data.categories = list(bars)
    data.add_series(title, [round(value, 3) for value in bars.values()])
    chart = slide.shapes.add_chart(XL_CHART_TYPE.COLUMN_CLUSTERED, *map(Pt, (490, 115, 430, 360)), data).chart
    chart.has_legend, chart.font.size, chart.chart_title.text_frame.text = False, Pt(13), title
    chart.value_axis.visible, chart.value_axis.has_major_gridlines, chart.value_axis.minimum_scale = False, False, 0
    plot = chart.plots[0]
    plot.gap_width, plot.vary_by_categories, plot.has_data_labels = 60, False, True
    plot.data_labels.show_value = True
    plot.series[0].format.fill.solid()
    plot.series[0].format.fill.fore_color.rgb = RGBColor.from_string(NAVY)  # type: ignore[no-untyped-call]


def add_summary(deck: Any, market: Market, target: Target) -> None:
    cover = deck.slides.add_slide(deck.slide_layouts[COVER])
    write(cover.shapes.title, (80, 180, 800, 90), ["Project Teasel: Brindlewick Linen"], 44, NAVY)
    write(cover.placeholders[1], (80, 275, 800, 60), ["For Tessary's investment committee, 9 March 2026"], 22, GREY)
    points = [
        f"Brindlewick ranks {market.rank} in a market of EUR {market.value:.1f}m, growing {market.growth:.1%} a year.",
        f"It earns EUR {target.ebitda:.1f}m of underlying EBITDA, not the seller's {target.sellers_ebitda:.1f}m.",
        f"One hotel group brings {target.group_revenue / target.revenue:.1%} of underlying revenue, and may leave.",
        f"The seller asks {target.multiple:.1f}x underlying EBITDA, and the limit is {target.ceiling}x.",
        "We recommend declining that price, and bidding within the limit if the hotel contract is secured.",
    ]
    add_slide(deck, f"Summary: offer an enterprise value of at most EUR {target.top_price:.1f}m", points)


def add_business(deck: Any, market: Market, target: Target) -> None:
    add_slide(
        deck,
        f"Brindlewick ranks {market.rank}, with {market.share:.1%} of a growing market",
        [
            f"Outsourced linen was worth EUR {market.value:.1f}m in 2025.",
            f"It grows {market.growth:.1%} a year, to EUR {market.future_value:.1f}m in 2030.",
            f"The seller's EUR {market.sellers_value:.0f}m includes in-house laundry.",
            f"{market.leader} has led since their merger in February.",
        ],
        "Statistics Norvessa (February); linen_yearbook.pdf and its correction; expert call; Norvessa Trade Courier",
        beside=("Linen revenue in 2025, EUR m", "0.0", market.suppliers),
    )
    history = ", ".join(f"EUR {amount:.1f}m in {year}" for year, amount in target.revenues.items())
    bars = {str(year): amount for year, amount in target.revenues.items()} | {"2025 underlying": target.revenue}
    before, reported = target.revenues[FIRST_YEAR - 1], target.revenues[FIRST_YEAR]
    add_slide(
        deck,
        f"Underlying revenue grew {target.revenue / before - 1:.1%}, not {reported / before - 1:.1%}",
        [
            f"Reported revenue was {history}.",
            f"A flood contract that has ended brought EUR {target.flood_revenue:.1f}m in 2025.",
            f"Without it, revenue was EUR {target.revenue:.1f}m.",
        ],
        "accounts.xlsx; Gideon Marsh's mail of 24 February",
        beside=("Revenue, EUR m", "0.0", bars),
    )
    mix = {name: target.sales[name] / target.revenue for name in market.segments}
    add_slide(
        deck,
        f"It has little revenue in {market.fastest.lower()}, where the market grows fastest",
        [
            f"{name}: {mix[name]:.1%} of underlying revenue, in a market growing {market.growths[name]:.1%} a year."
            for name in mix
        ],
        "sales_ledger.csv; our forecast, on Maren Oakhurst's assumptions of 17 and 25 February",
        beside=("Share of underlying revenue", "0.0%", mix),
    )


def add_earnings(deck: Any, target: Target) -> None:
    steps = {
        "Seller's adjusted": target.sellers_ebitda,
        "After boiler repairs": target.sellers_ebitda - target.boiler_repairs,
        "After flood work: underlying": target.ebitda,
    }
    add_slide(
        deck,
        f"Underlying EBITDA is EUR {target.ebitda:.1f}m, a margin of {target.ebitda / target.revenue:.1%}",
        [
            f"The seller shows EUR {target.sellers_ebitda:.1f}m.",
            f"Less EUR {target.boiler_repairs:.1f}m of boiler repairs, which recur every year.",
            f"Less EUR {target.flood_ebitda:.1f}m from the flood contract, which will not come again.",
            "We accept the add-back of adviser fees, which belong to the sale.",
        ],
        "accounts.xlsx; Gideon Marsh's mail of 24 February; plant_visit.docx",
        beside=("EBITDA in 2025, EUR m", "0.0", steps),
    )


def add_risks(deck: Any, target: Target) -> None:
    add_slide(
        deck,
        "A quarter of revenue hangs on one contract, and the plants are nearly full",
        [
            f"{target.group} owns {', '.join(target.brands)}. Together they bring EUR {target.group_revenue:.1f}m, or "
            f"{target.group_revenue / target.revenue:.1%} of underlying revenue. The seller says no customer tops 10%.",
            f"Their contract ends on {target.contract_end}, and they may end it at once on a change of control.",
            f"The plants are {target.utilisation:.0%} full, since their permits forbid night work. The seller's "
            f"{target.sellers_utilisation:.0%} counts a night shift.",
            f"Gas will cost EUR {target.gas_rise:.1f}m more a year when the fixed price ends on {target.gas_end}.",
        ],
        "sales_ledger.csv; team chat of 27 February; contract_summary.pdf; plant_visit.docx; teaser.pptx",
    )


def add_price(deck: Any, target: Target) -> None:
    equity = target.top_price - target.net_debt
    add_slide(
        deck,
        f"The asking price is EUR {target.asking_price - target.top_price:.1f}m above Tessary's limit",
        [
            f"EUR {target.asking_price:.1f}m is {target.asking_price / target.sellers_ebitda:.1f}x the seller's EBITDA "
            f"and {target.multiple:.1f}x underlying EBITDA.",
            f"The limit of {target.ceiling}x allows an enterprise value of EUR {target.top_price:.1f}m.",
            f"Net debt is EUR {target.net_debt:.1f}m, with the {target.leases:.1f}m of leases that the seller omits.",
            f"That leaves EUR {equity:.1f}m for the equity.",
        ],
        "teaser.pptx; accounts.xlsx; Idris Falkner's mails of 16 February and 4 March",
        beside=("EUR m", "0.0", {"Asked": target.asking_price, "Limit": target.top_price, "Equity at limit": equity}),
    )
    steps = [
        f"Have {target.group} renew its contract and waive its right to leave on a change of control.",
        "Agree underlying EBITDA and net debt with the seller.",
        "Get quotes for new boilers, more capacity and a new gas contract, and allow for them in the bid.",
    ]
    add_slide(deck, "Three things must be settled before signing", steps)


def main() -> None:
    market, target, deck = Market(), Target(), pptx.Presentation()
    deck.slide_width, deck.slide_height = Pt(960), Pt(540)
    add_summary(deck, market, target)
    add_business(deck, market, target)
    add_earnings(deck, target)
    add_risks(deck, target)
    add_price(deck, target)
    deck.save("target_assessment.pptx")


if __name__ == "__main__":
    main()
