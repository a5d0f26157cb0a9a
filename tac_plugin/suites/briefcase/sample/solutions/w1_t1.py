"""The map of the market, in TikZ."""

import subprocess
from pathlib import Path
from string import Template

from tac_plugin.suites.briefcase.sample.solutions.evidence import TARGET, Market

PAGE = Template(r"""\documentclass{article}
\usepackage[paperwidth=28cm, paperheight=18cm, margin=1cm]{geometry}
\usepackage[T1]{fontenc}
\usepackage{lmodern, tikz}
\renewcommand{\familydefault}{\sfdefault}
\definecolor{navy}{HTML}{1F3A5F}
\definecolor{amber}{HTML}{C8741A}
\pagestyle{empty}
\begin{document}
\noindent\begin{tikzpicture}[
  box/.style={draw=navy, fill=navy!6, rounded corners, align=center, text width=6.6cm, inner sep=3mm, font=\large},
  marked/.style={box, draw=amber, fill=amber!18, very thick},
  flow/.style={-latex, navy, thick},
  heading/.style={navy, font=\Large\bfseries},
  note/.style={anchor=north west, text width=25cm}]
\node[note, navy, font=\LARGE\bfseries] at (-12.6, 8.6) {$headline};
\node[heading] at (-9, 6.5) {Suppliers};
\node[heading] at (9, 6.5) {Customers};
\node[circle, fill=navy, text=white, align=center, inner sep=4mm, font=\large] (market) at (0, 1)
  {Linen rented,\\washed and delivered\\[2mm]{\huge\bfseries EUR ${value}m}\\[1mm]in 2025};
$boxes
\node[note, font=\large] at (-12.6, -4.7) {$remark};
\node[note, font=\small, black!70] at (-12.6, -6.2) {Sources: Statistics Norvessa, release of February 2026 (beds);
  Norvessa Linen Association, yearbook for 2025 and its correction of 2 March (use, prices, suppliers); call with Hanne
  Dorvik, 3 March (care homes); Norvessa Trade Courier, 9 February (merger). Corvane is shown without workwear.};
\end{tikzpicture}
\end{document}
""")


def box(name: str, marked: bool, x: float, y: float, title: str, *lines: str) -> str:
    content = r"\\".join([rf"\textbf{{{title}}}", *lines]).replace("%", r"\%")
    return rf"\node[{'marked' if marked else 'box'}] ({name}) at ({x}, {y}) {{{content}}};"


def main() -> None:
    market, drawn = Market(), []
    suppliers = market.suppliers | {"Some sixty local laundries": market.value - sum(market.suppliers.values())}
    for index, (name, revenue) in enumerate(suppliers.items()):
        figures = f"EUR {revenue:.1f}m, {revenue / market.value:.1%} share"
        title = f"{name} (target)" if name == TARGET else name
        drawn.append(box(f"supplier{index}", name == TARGET, -9, 5 - 2 * index, title, figures))
        drawn.append(rf"\draw[flow] (supplier{index}.east) -- (market);")
    lowest = min(segment.outsourced for segment in market.segments.values())
    for index, (name, segment) in enumerate(market.segments.items()):
        lines = [f"EUR {segment.value():.1f}m", f"{segment.outsourced:.0%} outsourced"]
        if segment.outsourced == lowest:
            lines.append(rf"\textcolor{{amber}}{{\textbf{{Most in-house: {1 - lowest:.0%} still to win}}}}")
        drawn.append(box(f"segment{index}", False, 9, 4.5 - 3.5 * index, name, *lines))
        drawn.append(rf"\draw[flow] (market) -- (segment{index}.west);")
    page = PAGE.substitute(
        headline=f"Brindlewick ranks {market.rank} in Norvessa's market for outsourced linen",
        value=f"{market.value:.1f}",
        boxes="\n".join(drawn),
        remark=f"The seller's EUR {market.sellers_value:.0f}m includes laundry done in-house, which earns suppliers "
        f"nothing. Its claim to be number one overlooks the merged {market.leader}.",
    )
    Path("market_overview.tex").write_text(page, encoding="utf-8")
    subprocess.run(["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "market_overview.tex"], check=True)


if __name__ == "__main__":
    main()
