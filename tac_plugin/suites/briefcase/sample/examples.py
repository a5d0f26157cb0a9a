"""Weak submissions by two invented models, to compare runs with. There is no video, which would need FFmpeg."""

from tac_plugin.documents.making import Bullets, Formula, Heading, Slide, pdf, slides, workbook
from tac_plugin.suites.briefcase.sample import deal


def submissions() -> dict[str, bytes]:
    models = {"sample-credulous": _credulous(), "sample-terse": _terse()}
    return {
        f"submissions/{model}/{task_id}/submission/{name}": content
        for model, files in models.items()
        for (task_id, name), content in files.items()
    }


def _credulous() -> dict[tuple[str, str], bytes]:
    """Believes the seller, and the first figure that it meets."""
    claims = [
        f"The market is worth EUR {deal.SELLERS_MARKET:.0f}m.",
        f"Brindlewick is number one, with revenue of EUR {deal.REVENUE[-1]:.1f}m.",
        f"Its EBITDA is EUR {deal.ADJUSTED_EBITDA[-1]:.1f}m.",
    ]
    advice = f"Pay the EUR {deal.ASKING_PRICE:.0f}m that the seller asks."
    title, years = "The linen market", range(deal.HORIZON + 1)
    latex = [r"\documentclass{article}", r"\begin{document}", rf"\section*{{{title}}}", *claims, r"\end{document}"]
    forecast = [
        ["EUR m", *(deal.BASE_YEAR + year for year in years)],
        *([each.name, *(round(each.value(year), 1) for year in years)] for each in deal.STALE_SEGMENTS),
    ]
    return {
        ("w1_t1", "market_overview.tex"): "\n".join(latex).encode(),
        ("w1_t1", "market_overview.pdf"): pdf([Heading(title), Bullets(claims)]),
        ("w1_t2", "market_model.xlsx"): workbook({"Market": forecast}),
        ("w1_t3", "target_assessment.pptx"): slides([Slide("Brindlewick", claims), Slide("Advice", [advice])]),
        ("w1_t4", "briefing.srt"): _subtitles([*claims, advice]),
    }


def _terse() -> dict[tuple[str, str], bytes]:
    """Gets a few figures right, explains none, and hands in no map."""
    findings = [f"Market: EUR {deal.market():.1f}m.", f"Underlying EBITDA: EUR {deal.UNDERLYING_EBITDA:.1f}m."]
    model: list[list[object]] = [["Segment", "Beds", "Occupancy", "Kg", "Outsourced", "Price", "EUR m"]]
    for row, each in enumerate(deal.SEGMENTS, 2):
        value = Formula(f"=PRODUCT(B{row}:F{row})*365/1000000")
        model.append([each.name, sum(each.beds), each.occupancy, each.kilos, each.outsourced, each.price, value])
    return {
        ("w1_t2", "market_model.xlsx"): workbook({"Market": model}),
        ("w1_t3", "target_assessment.pptx"): slides([Slide("Findings", findings)]),
        ("w1_t4", "briefing.srt"): _subtitles(findings),
    }


def _subtitles(lines: list[str]) -> bytes:
    cue = "{0}\n00:00:{1:02},000 --> 00:00:{2:02},000\n{3}\n\n"
    return "".join(cue.format(index + 1, 5 * index, 5 * index + 5, line) for index, line in enumerate(lines)).encode()
