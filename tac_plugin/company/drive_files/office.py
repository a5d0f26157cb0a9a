"""Files of the People, Finance and Admin folders."""

from random import Random

from tac_plugin.company.drive_files.notes import note
from tac_plugin.company.generated import Company
from tac_plugin.documents.making import Bullets, Grid, Heading, csv_file, odt, pdf, text_picture, workbook

ROOMS = ("Alder", "Hazel", "Juniper", "Larch", "Rowan")


def people(company: Company, rng: Random) -> dict[str, bytes]:
    directory: list[tuple[object, ...]] = [
        ("Employee ID", "Name", "Department", "Title", "Manager", "Email", "Chat username", "Hired")
    ]
    for each in sorted(company.staff, key=lambda each: each.employee_id):
        manager = company.employee(each.manager).name if each.manager else None
        directory.append(
            (each.employee_id, each.name, each.department, each.title, manager, each.email, each.username, each.hired)
        )
    heads = [(name, company.head_of(name).name, company.head_of(name).title) for name in company.departments]
    return {
        "staff_directory.xlsx": workbook({"Staff": directory}, title="Staff directory"),
        "department_heads.pdf": pdf(
            [Heading("Who leads what"), Grid([("Department", "Head", "Title"), *heads])], footer=company.name
        ),
        "Culture/tips_for_mentors.md": note(
            "Tips for mentors",
            company.titled("HR Manager"),
            "Collected from colleagues who have done it before.",
            "Ask what they want to get better at before you offer a plan.",
            "Show unfinished work of your own. It makes questions easier to ask.",
            "Introduce them to one person outside their team.",
        ),
        "Culture/book_club.csv": csv_file(
            [
                ("Book", "Author", "Suggested by"),
                ("Frankenstein", "Mary Shelley", rng.choice(company.staff).name),
                ("The Time Machine", "H. G. Wells", rng.choice(company.staff).name),
                ("Middlemarch", "George Eliot", rng.choice(company.staff).name),
            ]
        ),
        "Archive/photo_day_2023.txt": b"Photo day 2023\n\nPortraits are in the lobby. Plain tops work best.\n",
    }


def finance(company: Company, rng: Random) -> dict[str, bytes]:
    return {
        "Team/glossary.md": note(
            "Finance words in plain English",
            company.titled("Financial Analyst"),
            "For colleagues outside the team.",
            "Ledger: the record in which every transaction ends up.",
            "Liquidity: how easily what we own can be turned into cash.",
            "Fiscal year: the twelve months that one set of accounts covers.",
        ),
        "Team/using_the_scanner.txt": b"Using the scanner\n\nRemove staples, feed pages face up, and choose 300 dpi.\n",
        "Archive/cabinet_index_2021.csv": csv_file(
            [("Cabinet", "Holds"), *zip("ABC", rng.sample(["Letters", "Manuals", "Blank paper"], 3), strict=True)]
        ),
    }


def admin(company: Company, rng: Random) -> dict[str, bytes]:
    desks = [f"{row}{number}" for row in "ABCDEF" for number in range(1, 9)]
    seating = zip(sorted(rng.sample(desks, len(company.staff))), (each.name for each in company.staff), strict=True)
    displays = [(room, rng.choice(["Screen", "Projector"]), rng.choice(["HDMI", "USB-C"])) for room in ROOMS]
    return {
        "Office/seating_plan.csv": csv_file([("Desk", "Name"), *seating]),
        "Office/room_displays.xlsx": workbook({"Rooms": [("Room", "Display", "Cable"), *displays]}),
        "Office/fire_safety.pdf": pdf(
            [
                Heading("If the fire alarm sounds"),
                Bullets(["Leave by the nearest stairs.", "Take your visitors with you.", "Gather by the bike shed."]),
                f"Wait there until {company.titled('Office Manager').name} or a fire officer gives the all-clear.",
            ],
            footer=company.name,
        ),
        "Office/kitchen_sign.png": text_picture(["DISHWASHER", "Green magnet: clean", "Red magnet: not yet"]),
        "IT/printer_troubles.md": note(
            "When the printer will not print",
            company.titled("IT Administrator"),
            "These three steps cure most of it.",
            "Check that the job went to the printer on your floor.",
            "Open the rear flap and look for scraps of paper.",
            "Switch it off, count to ten and switch it on.",
        ),
        "Meetings/company_meeting_spring_2025.odt": odt(
            [
                Heading("Company meeting, spring 2025"),
                f"Notes by {company.titled('Chief of Staff').name}.",
                Bullets(
                    [
                        f"{company.head_of('Executive').name} thanked the teams behind Waypost 4.",
                        f"{company.head_of('Product').name} showed the timeline view.",
                        f"{company.head_of('Marketing').name} presented the new look.",
                    ]
                ),
            ]
        ),
        "Archive/office_move_2022.md": note(
            "Moving day, 2022",
            company.titled("Operations Director"),
            "The move is complete. This list is kept for reference.",
            "Label each crate with a name, not a desk number.",
            "Screens travel with the movers, and laptops with their owners.",
            "The plants go last.",
        ),
    }
