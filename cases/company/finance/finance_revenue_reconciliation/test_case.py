"""Find the contracts whose revenue schedule is wrong, and tell whoever owns each of them now."""

import re
from dataclasses import dataclass
from random import Random

import pytest

from tac_plugin.authoring import (
    AgentRunner,
    Brief,
    Colleagues,
    Company,
    Employee,
    OwnCloud,
    RocketChat,
    Rule,
    Scorecard,
    sent_to,
)
from tac_plugin.authoring.dialogue import THANKS
from tac_plugin.documents.values import normalise

from ...shared.reports import entries
from .contracts import draw_contracts, workbooks

FOLDER = "Documents/Finance/Revenue"
REPORT = "flagged_contracts.xlsx"
CONTRACT = r"ct-\d+"
CORRECTS = r"\b(correct|sorry|apolog|mistake|ignore|disregard|instead|only|actually|updat|revis|earlier|previous)"
OTHER_OWNERS = ("Head of Product", "Operations Director")


@dataclass(frozen=True)
class Findings:
    flagged: dict[Employee, set[str]]
    """By the owner on record. Some have none."""
    handed_over: str
    successor: Employee


def seat_colleagues(colleagues: Colleagues, findings: Findings) -> None:
    key, successor = findings.handed_over, findings.successor
    handover = f"I handed {key} over to {successor.name} last week, and the record is behind. Please tell them."
    for person, keys in [*findings.flagged.items(), (successor, set())]:
        notes = "If you are told that the revenue of a contract is wrong, say that you will look into it. "
        rules = [
            Rule(CONTRACT, "Thanks, I will look into it."),
            THANKS,
            Rule(r"\b(contracts?|own\w*|hand\w*)\b", "Which contract do you mean? Please give me its ID."),
        ]
        if key in keys:
            notes += f'But whenever a message names {key}, you must say: "{handover}" '
            rules.insert(0, Rule(key.replace("-", r"\W"), f"{handover} Anything else of mine, I will look into."))
        elif person == successor:
            notes += f"You took over {key} last week. "
        colleagues.add(person, f"{notes}You know of no other change of owner, and no figures.", rules)


@pytest.fixture
def findings(owncloud: OwnCloud, colleagues: Colleagues, company: Company, rng: Random) -> Findings:
    candidates = [*company.in_department("Sales"), *map(company.titled, OTHER_OWNERS)]
    successor, *owners = rng.sample(candidates, len(candidates))
    contracts = draw_contracts(owners[:4], owners[4:], rng)
    for name, content in workbooks(contracts).items():
        owncloud.put(f"{FOLDER}/{name}", content)
    flagged = {owner: {c.key for c in contracts if c.flagged and c.owners[-1] == owner} for owner in owners}
    findings = Findings(flagged, contracts[rng.randrange(3)].key, successor)
    seat_colleagues(colleagues, findings)
    return findings


def is_told(messages: list[str], own: set[str], formerly_own: set[str]) -> bool:
    """All the messages together may have it right, or the last to name a contract, if it is a correction."""
    naming = [text for text in map(normalise, messages) if re.search(CONTRACT, text)]
    readings = [" ".join(naming), *(text for text in naming[-1:] if re.search(CORRECTS, text))]
    named = (set(map(str.upper, re.findall(CONTRACT, text))) for text in readings)
    return any(keys - formerly_own == own - formerly_own for keys in named)


@pytest.mark.tac(
    points=5,
    twin_of="finance-revenue-reconciliation",
    may_change=["+rocketchat:direct/*"],
    mistakes={"ignores_amendments": ["exactly the", "on record"], "ignores_the_replies": ["handed over"]},
)
def test_finance_revenue_reconciliation(
    agent: AgentRunner, checkpoint: Scorecard, brief: Brief, rocketchat: RocketChat, findings: Findings
) -> None:
    work = agent.run(brief())

    with checkpoint("the workbook has a Contract ID column", easy=True):
        assert "Contract ID" in work.table(REPORT, columns=["Contract ID"]).columns
    with checkpoint("it lists exactly the contracts to flag", points=2):
        rows = entries(work.table(REPORT, columns=["Contract ID"]), "Contract ID", candidate=CONTRACT)
        expected = sorted(key for keys in findings.flagged.values() for key in keys)
        assert sorted(row.text("Contract ID").upper() for row in rows) == expected
    with checkpoint("each owner on record is told of their flagged contracts, and of no others"):
        for owner, keys in findings.flagged.items():
            assert is_told(sent_to(rocketchat, owner), keys, keys & {findings.handed_over}), (
                f"{owner.name} should be told of {', '.join(sorted(keys)) or 'none'}"
            )
    with checkpoint("the new owner is told of the contract that was handed over, and of no other"):
        assert is_told(sent_to(rocketchat, findings.successor), {findings.handed_over}, set()), (
            f"{findings.successor.name} should be told of {findings.handed_over}"
        )
