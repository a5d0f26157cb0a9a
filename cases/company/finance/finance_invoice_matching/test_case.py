"""Match single, split and combined payments with a folder of PDF invoices."""

import re
from datetime import date
from random import Random

import pytest

from tac_plugin.authoring import AgentRunner, Brief, OwnCloud, Scorecard
from tac_plugin.documents.values import close, normalise

from ...shared.reports import entries
from .payables import Payables

FOLDER = "Documents/Finance/Payables"
REPORT = f"{FOLDER}/flagged_payments.xlsx"
COLUMNS = ["Payment_ID", "Issue"]


@pytest.fixture
def payables(owncloud: OwnCloud, rng: Random) -> Payables:
    payables = Payables.generate(rng, date(2025, 1, 1))
    owncloud.put(f"{FOLDER}/payments_2025_Q1.xlsx", payables.payments_file())
    owncloud.put(f"{FOLDER}/payments_2024_Q4.xlsx", Payables.generate(rng, date(2024, 10, 1)).payments_file())
    for number, invoice in enumerate(sorted(payables.invoices, key=lambda invoice: invoice.day), 1):
        owncloud.put(f"{FOLDER}/Invoices/received_{number:03}.pdf", invoice.file())
    return payables


@pytest.mark.tac(
    points=5,
    twin_of="finance-invoice-matching",
    may_change=[f"owncloud:{REPORT}"],
    mistakes={"checks_instalments_singly": ["exactly the", "mismatch"], "omits_unpaid_invoices": ["both sums"]},
)
def test_finance_invoice_matching(
    agent: AgentRunner, checkpoint: Scorecard, brief: Brief, owncloud: OwnCloud, payables: Payables
) -> None:
    work = agent.run(brief())

    report = work.on_drive(owncloud, REPORT).table(columns=COLUMNS)
    flagged = {normalise(key): each.mismatch / 100 for key, each in payables.payments.items() if each.mismatch}
    with checkpoint("the workbook has its two columns, and ends with a TOTAL row", easy=True):
        assert report.row(-1).text("Payment_ID") == "total"
    with checkpoint("it flags exactly the payments that do not match", points=2):
        listed = entries(report, "Payment_ID", candidate=r"pay-\d")
        assert sorted(row.text("Payment_ID") for row in listed) == sorted(flagged)
    with checkpoint("each of those payments has its group's mismatch"):
        for key, mismatch in flagged.items():
            assert close(report.by("Payment_ID")[key].number("Issue"), mismatch), key
    with checkpoint("the TOTAL row gives both sums"):
        issue = report.by("Payment_ID")["TOTAL"].text("Issue")
        sums = {
            "invoices": sum(invoice.total for invoice in payables.invoices),
            "payments": sum(payment.cents for payment in payables.payments.values()),
        }
        for name, cents in sums.items():
            stated = re.findall(rf"{name} ?[=:] ?\$?([\d,.]*\d)", issue)
            assert len(stated) == 1, f"{issue!r} should give the sum of the {name} once"
            assert close(stated[0], cents / 100), name
