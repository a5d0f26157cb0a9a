"""The workspace that the tests start from, on Monday 2025-06-16."""

from datetime import date, datetime

ADA, BEN, CLEO = "ada@example.com", "ben@example.com", "cleo@example.com"
ADA_ID = "0a000000-0000-4000-8000-000000000001"
WEB_ID = "0b000000-0000-4000-8000-000000000001"
FIRST_ID = "0c000000-0000-4000-8000-000000000001"
WEB = f"projects/{WEB_ID}"
FIRST = f"{WEB}/issues/{FIRST_ID}"


def furnish(plane):
    plane.add_member(ADA, "Ada", "Okafor", id=ADA_ID)
    plane.add_member(BEN, "Ben", "Ito")
    plane.add_member(CLEO, "Cleo", "Marsh")
    plane.add_project("WEB", "Web shop", description="What customers see", members=[ADA, BEN], id=WEB_ID)
    plane.add_label("WEB", "bug", color="#ef4444")
    plane.add_label("WEB", "design")
    plane.add_issue(
        "WEB",
        "Basket forgets items",
        description="Add two items.\n\nReload: one is left.",
        state="In Progress",
        priority="high",
        assignees=[ADA],
        labels=["bug"],
        created=datetime(2025, 5, 2, 10),
        author=BEN,
        target_date=date(2025, 6, 12),
        id=FIRST_ID,
    )
    plane.add_issue("WEB", "New footer", state="Todo", priority="low", assignees=[BEN], labels=["design"])
    plane.add_issue("WEB", "Faster search", state="Done", priority="urgent", assignees=[ADA, BEN])
    plane.add_issue("WEB", "Gift cards")
    plane.add_issue("WEB", "Fax orders", state="Cancelled")
    plane.add_issue("WEB", "Old banner", state="Todo")
    plane.add_comment("WEB", 1, "Only in private windows", author=ADA, created=datetime(2025, 5, 3, 9))
    plane.add_cycle("WEB", "Sprint 1", date(2025, 6, 2), date(2025, 6, 15), [6])
    plane.add_cycle("WEB", "Sprint 2", date(2025, 6, 16), date(2025, 6, 29), [1, 2, 3, 5])
    plane.add_cycle("WEB", "Sprint 3", date(2025, 6, 30), date(2025, 7, 13))
    plane.add_project("OPS", "Operations", members=[CLEO])
    plane.add_issue("OPS", "Renew the search certificate", assignees=[CLEO])


def numbers(issues):
    return [issue.number for issue in issues]


def id_of(records, name):
    return next(record.id for record in records if record.name == name)
