"""The documents of the deal: market research, the seller's data room and notes from a visit."""

from tac_plugin.documents.making import (
    Block,
    Bullets,
    Grid,
    Heading,
    Rows,
    Slide,
    csv_file,
    docx,
    pdf,
    slides,
    workbook,
)
from tac_plugin.suites.briefcase.sample import deal


def research() -> dict[str, bytes]:
    notes = [
        ["Notes"],
        ["Statistics Norvessa: beds in 2025. Final release of 23 February 2026, which replaces that of January."],
        ["The provisional release counted hostels and campsites as hotels."],
    ]
    occupancy: Rows = [["Segment", "Occupancy"], *([each.name, each.occupancy] for each in deal.SEGMENTS)]
    news = """\
<!doctype html>
<html lang="en"><meta charset="utf-8"><title>Pellam completes its purchase of Sudbrook</title>
<h1>Pellam completes its purchase of Sudbrook</h1>
<p>Norvessa Trade Courier, 9 February 2026</p>
<p>Pellam Wash has bought Sudbrook Laundries outright. The competition authority cleared the deal without conditions,
and the two have traded as one company since 1 February.</p>
</html>
"""
    return {
        "shared/research/beds_2025_january.csv": csv_file(_beds(deal.STALE_SEGMENTS)),
        "shared/research/beds_2025_february.xlsx": workbook(
            {"Beds": _beds(deal.SEGMENTS), "Occupancy": occupancy, "Notes": notes}
        ),
        "shared/research/linen_yearbook.pdf": _yearbook(),
        "shared/research/trade_courier.html": news.encode(),
    }


def _beds(segments: tuple[deal.Segment, ...]) -> list[list[object]]:
    return [
        ["Region", *(each.name for each in segments)],
        *([region, *(each.beds[index] for each in segments)] for index, region in enumerate(deal.REGIONS)),
        ["Norvessa", *(sum(each.beds) for each in segments)],
    ]


def _yearbook() -> bytes:
    rates = [
        [
            each.name,
            "n/a" if each is deal.STALE_CARE_HOMES else each.kilos,
            f"{each.outsourced:.0%}",
            f"{each.price:.2f}",
        ]
        for each in deal.STALE_SEGMENTS
    ]
    suppliers = {
        "Corvane Textiles *": deal.CORVANE,
        "Brindlewick Linen": deal.REVENUE[-1],
        "Pellam Wash": deal.PELLAM,
        "Sudbrook Laundries": deal.SUDBROOK,
        "Ivelle Services": deal.IVELLE,
    }
    blocks: list[Block] = [
        Heading("Norvessa Linen Association: yearbook for 2025"),
        "Published in January 2026, from a survey of our members.",
        Heading("Table 1. Use and prices", 2),
        Grid([["Segment", "Kg per occupied bed-night", "Outsourced", "EUR per kg before VAT"], *rates]),
        Heading("Table 2. The largest suppliers", 2),
        Grid([["Supplier", "Revenue, EUR m"], *([name, f"{revenue:.1f}"] for name, revenue in suppliers.items())]),
        "Some sixty local laundries serve the rest of the market. None has revenue above EUR 2m.",
        f"* Includes EUR {deal.CORVANE_WORKWEAR}m from workwear. The others supply linen only.",
    ]
    return pdf(blocks, title="Yearbook for 2025", footer="Norvessa Linen Association")


def data_room() -> dict[str, bytes]:
    customers = sorted((*deal.LASTING_CUSTOMERS, deal.FLOOD_CONTRACT), key=lambda each: (each.accounts, each.name))
    ledger: Rows = [
        ["Customer", "Segment", "Accounts", "Revenue 2025 (EUR thousand)"],
        *([each.name, each.segment, each.accounts, round(each.revenue * 1000)] for each in customers),
    ]
    return {
        "shared/data_room/teaser.pptx": _teaser(),
        "shared/data_room/accounts.xlsx": _accounts(),
        "shared/data_room/sales_ledger.csv": csv_file(ledger),
        "shared/data_room/contract_summary.pdf": _contracts(),
    }


def _teaser() -> bytes:
    business = [
        f"A market of EUR {deal.SELLERS_MARKET:.0f}m",
        "Norvessa's number one in linen",
        "No customer above 10% of revenue",
        f"Plants only {deal.utilisation(deal.SELLERS_SHIFTS):.0%} full, with room to grow at no cost",
    ]
    offer = [
        f"Revenue of EUR {deal.REVENUE[-1]:.1f}m in 2025, up {deal.REVENUE[-1] / deal.REVENUE[-2] - 1:.1%}",
        f"Adjusted EBITDA of EUR {deal.ADJUSTED_EBITDA[-1]:.1f}m",
        f"Net debt of EUR {deal.LOANS - deal.CASH:.1f}m",
        f"Asking price: an enterprise value of EUR {deal.ASKING_PRICE:.1f}m",
    ]
    return slides([Slide("Brindlewick Linen is for sale", business), Slide("The offer", offer)])


def _accounts() -> bytes:
    lines = {
        "Revenue": deal.REVENUE,
        "Reported EBITDA": deal.REPORTED_EBITDA,
        "Add back: exceptional boiler repairs": deal.BOILER_REPAIRS,
        "Add back: adviser fees": deal.SALE_FEES,
        "Adjusted EBITDA": deal.ADJUSTED_EBITDA,
    }
    earnings = [[name, *(round(amount, 1) for amount in amounts)] for name, amounts in lines.items()]
    debt = [["Bank loans", deal.LOANS], ["Lease liabilities", deal.LEASES], ["Cash", deal.CASH]]
    return workbook({"Earnings": [["EUR m", *deal.YEARS], *earnings], "Debt": [["EUR m", "31 December 2025"], *debt]})


def _contracts() -> bytes:
    brands = ", ".join(brand.name for brand in deal.GROUP_BRANDS)
    rows = [
        ["Contract", "Ends", "On a change of control"],
        ["Capital University Hospital", "31 December 2029", "Continues"],
        ["Coast Health Trust", "30 June 2030", "Continues"],
        ["Elmstead Care", "31 March 2028", "Continues"],
        [f"Framework H-7 ({brands})", deal.GROUP_CONTRACT_END, "The customer may end it at once"],
        ["Gas supply at a fixed price", deal.GAS_CONTRACT_END, "Continues"],
    ]
    return pdf([Heading("Brindlewick Linen: main contracts"), Grid(rows)], title="Main contracts", footer="Data room")


def visit() -> dict[str, bytes]:
    plants = [[name, *tonnes] for name, tonnes in deal.PLANTS.items()]
    findings = [
        f"The seller works out capacity on {deal.SELLERS_SHIFTS} shifts a day.",
        f"Both plants are in town. Their permits forbid night work, which leaves {deal.PERMITTED_SHIFTS} shifts.",
        "The boilers are thirty years old. The engineer expects to patch them every winter, as he has so far.",
        f"When the fixed price for gas ends, today's tariff will add EUR {deal.GAS_RISE}m a year.",
    ]
    blocks: list[Block] = [
        Heading("Visit to Brindlewick's plants"),
        "Notes by Tobias Quill, 3 March 2026. The flood work was subcontracted and is not in these tonnes.",
        Grid([["Plant", "Capacity of one daily shift, tonnes a year", "Washed in 2025, tonnes"], *plants]),
        Bullets(findings),
    ]
    return {"week/plant_visit.docx": docx(blocks)}
