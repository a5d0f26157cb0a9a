"""Apply ordered rules to several hundred expenses, then sum up by category."""

from collections import defaultdict
from random import Random

import pytest

from tac_plugin.authoring import AgentRunner, Brief, Company, OwnCloud, Scorecard
from tac_plugin.documents.making import workbook
from tac_plugin.documents.values import close, normalise

from ...shared.reports import entries
from .expenses import HEADER, Expense, category_of, draw_expenses, draw_rules, rules_file

FOLDER = "Documents/Finance/Expenses"
CORRECTED, ANALYSIS = "expenses_corrected.xlsx", "expenses_analysis.csv"
CORRECTED_COLUMNS = [*HEADER, "Correct_Category"]
ANALYSIS_COLUMNS = ["Category", "Total_Amount", "Number_of_Employees", "Cost_Per_Employee"]


@pytest.fixture
def categories(owncloud: OwnCloud, company: Company, rng: Random) -> dict[Expense, str]:
    """Each expense's right category."""
    rules = draw_rules(rng)
    expenses = draw_expenses(company, rules, rng)
    owncloud.put(f"{FOLDER}/expenses.xlsx", workbook({"Expenses": [HEADER, *expenses]}))
    owncloud.put(f"{FOLDER}/category_rules.txt", rules_file(draw_rules(rng)[2:], "2024"))
    owncloud.put(f"{FOLDER}/category_rules_v2.txt", rules_file(rules, "2025"))
    return {expense: category_of(expense, rules) for expense in expenses}


@pytest.mark.tac(
    points=4,
    twin_of="finance-expense-validation",
    mistakes={"takes_the_last_rule": ["right category", "figures"], "counts_expenses_as_people": ["figures"]},
)
def test_finance_expense_validation(
    agent: AgentRunner, checkpoint: Scorecard, brief: Brief, categories: dict[Expense, str]
) -> None:
    work = agent.run(brief())

    with checkpoint("the analysis has its four columns", easy=True):
        columns = work.table(ANALYSIS, columns=["Category"]).columns
        assert [name for name in ANALYSIS_COLUMNS if name not in columns] == []
    with checkpoint("every expense is kept as it was, and given the right category", points=2):
        corrected = work.table(CORRECTED, columns=CORRECTED_COLUMNS)
        assert len(entries(corrected, "Expense_ID")) == len(categories)
        rows = corrected.by("Expense_ID")
        for expense, category in categories.items():
            row, wanted = rows[expense.id], zip(CORRECTED_COLUMNS, (*expense, category), strict=True)
            assert {column: value for column, value in wanted if not row.holds(column, value)} == {}, row
    with checkpoint("the analysis has the right figures for each category"):
        groups = defaultdict(list)
        for expense, category in categories.items():
            groups[normalise(category)].append(expense)
        analysis = entries(work.table(ANALYSIS, columns=ANALYSIS_COLUMNS), "Category")
        assert sorted(row.text("Category") for row in analysis) == sorted(groups)
        for row in analysis:
            group = groups[row.text("Category")]
            total, people = sum(each.amount for each in group), len({each.employee for each in group})
            assert close(row.number("Total_Amount"), total), row
            assert row.number("Number_of_Employees") == people, row
            assert close(row.number("Cost_Per_Employee"), total / people, 0.0051), row
