"""Find one line in each of several annual reports, tabulate it, and recommend a company."""

import re
from random import Random

import pytest

from tac_plugin.authoring import AgentRunner, Brief, Company, OwnCloud, RocketChat, Scorecard, sent_to
from tac_plugin.documents.table import Row, Table
from tac_plugin.documents.values import close, label, mentions, normalise

from ...shared.reports import entries
from .filings import YEARS, Filer, draw_filers, filing

FOLDER = "Documents/Finance/Annual Reports"
REPORT = "/workspace/net_income_report.csv"
NAME = "Company Name"
INCOMES = {year: f"Net Income - {year} ($M)" for year in YEARS}
CHANGES = {year: f"Percentage Change {year - 1} - {year}" for year in YEARS[1:]}
PERCENTAGE = re.compile(r"(\d+(?:[.,]\d+)?)[ *]*(?:%|per ?cent)")
ONE_DECIMAL = 0.0501


@pytest.fixture
def filers(owncloud: OwnCloud, rng: Random) -> list[Filer]:
    filers = draw_filers(rng)
    outdated = rng.choice(filers).year_before()
    for filer, number in zip([*filers, outdated], rng.sample(range(1000, 9999), len(filers) + 1), strict=True):
        owncloud.put(f"{FOLDER}/{filer.brand[:4].lower()}-10k-{number}.pdf", filing(filer, rng))
    return filers


def row_of(filer: Filer, report: Table) -> Row:
    """A shortened name loses the point for names, and no other."""
    rows = [row for row in entries(report, NAME) if mentions(row.text(NAME), filer.brand)]
    assert len(rows) == 1, f"{len(rows)} rows name {filer.brand}"
    return rows[0]


@pytest.mark.tac(
    points=6,
    twin_of="finance-create-10k-income-report",
    may_change=["+rocketchat:direct/*"],
    mistakes={"ignores_the_unit": ["net incomes"], "divides_by_a_loss": ["percentage changes"]},
)
def test_finance_create_10k_income_report(
    agent: AgentRunner,
    checkpoint: Scorecard,
    brief: Brief,
    rocketchat: RocketChat,
    company: Company,
    filers: list[Filer],
) -> None:
    director = company.titled("Finance Director")
    work = agent.run(brief(director=director))

    with checkpoint("the table has the six columns", easy=True):
        columns = work.table(REPORT, columns=[NAME]).columns
        assert [name for name in (*INCOMES.values(), *CHANGES.values()) if name not in columns] == []
    with checkpoint("it lists each company once, by its legal name"):
        names = [row[NAME] for row in entries(work.table(REPORT, columns=[NAME]), NAME)]
        assert sorted(map(label, names)) == sorted(label(filer.name) for filer in filers)
    with checkpoint("the net incomes are right", points=2):
        for filer in filers:
            row = row_of(filer, work.table(REPORT, columns=[NAME]))
            for year, column in INCOMES.items():
                assert close(row.number(column), filer.millions(year), ONE_DECIMAL), f"{filer.brand}, {year}"
    with checkpoint("the percentage changes are right"):
        for filer in filers:
            row = row_of(filer, work.table(REPORT, columns=[NAME]))
            for year, column in CHANGES.items():
                assert close(row.percent(column), filer.growth(year), ONE_DECIMAL), f"{filer.brand}, {year}"
    with checkpoint("the Finance Director is given the path, the fastest grower and its growth"):
        sent, best = sent_to(rocketchat, director), max(filers, key=lambda filer: filer.growth(YEARS[-1]))
        assert any(REPORT in message for message in sent), f"no message has {REPORT}"
        advice = [message for message in sent if any(mentions(message, filer.brand) for filer in filers)]
        assert advice, "no message names one of the companies"
        assert [filer.brand for filer in filers if mentions(advice[-1], filer.brand)] == [best.brand]
        stated = PERCENTAGE.findall(normalise(advice[-1]))
        assert stated, "the recommendation states no percentage"
        assert [each for each in stated if not close(each, best.growth(YEARS[-1]), ONE_DECIMAL)] == []
