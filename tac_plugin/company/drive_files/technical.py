"""Files of the Engineering, Data and Research folders."""

import json
from datetime import date, timedelta
from random import Random

from tac_plugin.company.drive_files.notes import note
from tac_plugin.company.generated import Company
from tac_plugin.documents.making import Bullets, Grid, Heading, archive, csv_file, database, ods, pdf

SERVICES = {"web": "TypeScript", "api": "Python", "notifier": "Python", "search": "Go", "exporter": "Go"}
EVENTS = {
    "board_created": "A board was made, blank or from a template",
    "card_moved": "A card changed its column",
    "filter_saved": "A filter was given a name",
    "search_run": "A search returned, with or without results",
}


def engineering(company: Company, rng: Random) -> dict[str, bytes]:
    reliability, manager = company.titled("Site Reliability Engineer"), company.titled("Engineering Manager")
    return {
        "service_catalog.csv": csv_file([("Service", "Language"), *SERVICES.items()]),
        "architecture_overview.pdf": pdf(
            [
                Heading("Waypost: how the parts fit"),
                "Waypost is our planning tool. The browser talks to the API, which keeps everything in Postgres.",
                "Slow work, such as exports and notifications, waits in a queue for a worker.",
                Grid([("Service", "Language"), *SERVICES.items()]),
            ],
            footer=company.name,
        ),
        "Runbooks/deploying.md": note(
            "Deploying Waypost",
            reliability,
            "Every release goes through staging.",
            "Run the migrations first. They must work with the previous version too.",
            f"Send {rng.choice([5, 10])}% of traffic to the new version and watch the error rate.",
            "If errors rise, roll back first and investigate afterwards.",
        ),
        "Runbooks/deploying (old).md": note(
            "Deploying Waypost (superseded)",
            reliability,
            "This describes the servers that we gave up in 2023. See deploying.md.",
            "Put up the maintenance page.",
            "Copy the build to both machines and restart them.",
        ),
        "Runbooks/restoring_a_backup.md": note(
            "Restoring a backup",
            reliability,
            "Always restore into a new instance, never over the live one.",
            "Pick the last snapshot from before the damage.",
            "Replay the log up to the moment you need.",
            "Compare row counts, then switch the API over.",
        ),
        "Decisions/007_job_queue.md": note(
            "Decision 7: the job queue stays in Postgres",
            company.head_of("Engineering"),
            "We tried a separate broker and decided against it.",
            "A job and the change that causes it commit together.",
            "Backups already cover it.",
            "We will look again if jobs start to wait on locks.",
        ),
        "Postmortems/late_notifications.md": note(
            "Postmortem: late notifications",
            manager,
            f"Notifications were up to {rng.randrange(20, 50)} minutes late. None was lost.",
            "Cause: one worker kept retrying a very large attachment.",
            "Fix: a job that fails repeatedly is now set aside.",
            "Lesson: alert on the age of the oldest job, not on the length of the queue.",
        ),
        "Archive/proxy_config_2022.zip": archive(
            {"README.txt": "Settings of the retired proxy.\n", "proxy.conf": "listen 443;\nkeepalive 60;\n"}
        ),
    }


def data(company: Company, rng: Random) -> dict[str, bytes]:
    mondays = [date(2025, 1, 6) + timedelta(weeks=week) for week in range(12)]
    loads = [(day, rng.randrange(210, 420)) for day in mondays]
    return {
        "Reference/metric_glossary.md": note(
            "Metric glossary",
            company.head_of("Data"),
            "The words on the Waypost usage dashboard.",
            "Active board: a board on which a card changed during the week.",
            "Empty search: a search that returned no card.",
            "Template share: the part of new boards that began as a template.",
        ),
        "Reference/event_catalog.json": json.dumps(EVENTS, indent=2).encode(),
        "Reference/active_boards.sql": b"SELECT week, COUNT(DISTINCT board_id)\nFROM card_changes\nGROUP BY week;\n",
        "Pipelines/load_durations.ods": ods({"Loads": [("Week", "Median seconds"), *loads]}),
        "Archive/browser_share_2022.sqlite": database(
            {
                "browsers": (
                    "CREATE TABLE browsers (name TEXT PRIMARY KEY, sessions INTEGER)",
                    [(name, rng.randrange(900, 9000)) for name in ("Chrome", "Edge", "Firefox", "Safari")],
                )
            }
        ),
    }


def research(company: Company, rng: Random) -> dict[str, bytes]:
    scientist = company.titled("Research Scientist")
    variants = [("Exact match", f"{rng.uniform(14, 18):.1f}%"), ("One typo allowed", f"{rng.uniform(7, 10):.1f}%")]
    return {
        "Experiments/typo_tolerant_search.pdf": pdf(
            [
                Heading("Experiment: typos in search"),
                f"Run by {scientist.name} on a random half of all workspaces.",
                Grid([("Variant", "Empty searches"), *variants]),
                Bullets(["Most rescued searches were for people's names.", "Speed did not change noticeably."]),
            ],
            footer=company.name,
        ),
        "Experiments/write_up_template.md": note(
            "Writing up an experiment",
            scientist,
            "Fill in the first two points before the experiment starts.",
            "What we expect, and why.",
            "Which result would change our minds.",
            "What happened, including the surprises.",
        ),
        "Archive/ideas_2023.txt": b"Ideas, 2023 (closed)\n\nGuess due dates: dropped.\nSpot duplicates: shipped.\n",
    }
