"""The checks of `rubric.yaml`, with their figures filled in from the deal."""

from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

import yaml

from tac_plugin.suites.briefcase.sample import deal

PAIRWISE_TYPES = ("AQ", "P")


def read_rubric() -> dict[str, Any]:
    """The deliverables and the checks of each task."""
    return dict(yaml.safe_load(Path(__file__).with_name("rubric.yaml").read_bytes()))


def check_rows(rubric: dict[str, Any], sources: Collection[str]) -> Iterator[dict[str, Any]]:
    values = figures()
    for task_id, task in rubric.items():
        counts: Counter[str] = Counter()
        for check in task["checks"]:
            counts[kind := check["type"]] += 1
            needed = [path for path in sources if any(part in Path(path).name for part in check.get("from", ()))]
            yield {
                "check_id": f"{task_id.upper().replace('_', '-')}-{kind}-{counts[kind]:02}",
                "task_id": task_id,
                "week": "1",  # a number in tasks.jsonl: readers of the dataset must take both
                "check_type": kind,
                "scoring_type": "pairwise" if kind in PAIRWISE_TYPES else "binary",
                "taskdoer_output_file": ", ".join(check.get("grades", task["deliverables"])),
                "check_description": check["tests"],
                "score_1_criteria": check["pass"].format_map(values),
                "score_0_criteria": check["fail"].format_map(values),
                "files_needed": needed,
                "specific_file_locations": "; ".join(Path(path).name for path in needed) or "The brief",
            }


def figures() -> dict[str, str]:
    revenue, underlying, ebitda = deal.REVENUE[-1], deal.UNDERLYING_REVENUE, deal.UNDERLYING_EBITDA
    amounts = {
        "market": deal.market(),
        "market_2030": deal.market(deal.HORIZON),
        "stale_market": deal.market(0, deal.STALE_SEGMENTS),
        "in_house": deal.SELLERS_MARKET - deal.market(),
        "care_kilos": deal.CARE_HOMES.kilos,
        "stale_care_kilos": deal.STALE_CARE_HOMES.kilos,
        "corvane": deal.CORVANE - deal.CORVANE_WORKWEAR,
        "stale_corvane": deal.CORVANE,
        "merged": deal.PELLAM + deal.SUDBROOK,
        **{f"revenue_{year}": amount for year, amount in zip(deal.YEARS, deal.REVENUE, strict=True)},
        "underlying_revenue": underlying,
        "group_revenue": deal.GROUP_REVENUE,
        "ebitda": ebitda,
        "sellers_ebitda": deal.ADJUSTED_EBITDA[-1],
        "flood_ebitda": deal.FLOOD_EBITDA,
        "boiler_repairs": deal.BOILER_REPAIRS[-1],
        "gas_rise": deal.GAS_RISE,
        "asking_price": deal.ASKING_PRICE,
        "multiple": deal.ASKING_PRICE / ebitda,
        "sellers_multiple": deal.ASKING_PRICE / deal.ADJUSTED_EBITDA[-1],
        "ceiling": deal.CEILING,
        "stale_ceiling": deal.STALE_CEILING,
        "top_price": deal.TOP_PRICE,
        "net_debt": deal.NET_DEBT,
        "sellers_net_debt": deal.LOANS - deal.CASH,
        "equity": deal.TOP_PRICE - deal.NET_DEBT,
    }
    shares = {
        "growth": deal.yearly_growth(),
        "hotel_growth": deal.HOTELS.growth,
        "stale_hotel_growth": deal.STALE_HOTELS.growth,
        "share": revenue / deal.market(),
        "reported_growth": revenue / deal.REVENUE[-2] - 1,
        "underlying_growth": underlying / deal.REVENUE[-2] - 1,
        "margin": ebitda / underlying,
        "group_share": deal.GROUP_REVENUE / underlying,
        "group_reported_share": deal.GROUP_REVENUE / revenue,
    }
    texts = {
        "sellers_market": f"{deal.SELLERS_MARKET:.0f}",
        "tonnes": f"{sum(each.all_tonnes * each.outsourced for each in deal.SEGMENTS):,.0f}",
        "hotel_beds": f"{sum(deal.HOTELS.beds):,}",
        "stale_hotel_beds": f"{sum(deal.STALE_HOTELS.beds):,}",
        "hospital_price": f"{deal.HOSPITALS.price:.2f}",
        "stale_hospital_price": f"{deal.STALE_HOSPITALS.price:.2f}",
        "utilisation": f"{deal.utilisation(deal.PERMITTED_SHIFTS):.0%}",
        "sellers_utilisation": f"{deal.utilisation(deal.SELLERS_SHIFTS):.0%}",
        "group_contract_month": deal.GROUP_CONTRACT_END.partition(" ")[2],
    }
    for segment in deal.SEGMENTS:
        key = segment.name.lower().replace(" ", "_")
        sales = sum(each.revenue for each in deal.LASTING_CUSTOMERS if each.segment == segment.name)
        amounts[key], shares[f"{key}_mix"] = segment.value(), sales / underlying
        texts[f"{key}_outsourced"] = f"{segment.outsourced:.0%}"
    return (
        {name: f"{amount:.1f}" for name, amount in amounts.items()}
        | {name: f"{share:.1%}" for name, share in shares.items()}
        | texts
    )
