"""Files of the Product, Sales and Marketing folders."""

from random import Random

from tac_plugin.company.drive_files.notes import note
from tac_plugin.company.generated import Company
from tac_plugin.documents.making import Bullets, Grid, Heading, Slide, csv_file, docx, odt, pdf, slides, workbook

THEMES = ("Template gallery", "Offline reading", "Keyboard navigation", "Recurring cards", "Guest access", "Dark mode")
POSTS = ("Shorter status meetings", "A tour of the timeline", "Naming things on a board", "Planning with less")


def product(company: Company, rng: Random) -> dict[str, bytes]:
    stages = zip(rng.sample(THEMES, len(THEMES)), ("Now", "Now", "Next", "Next", "Later", "Later"), strict=True)
    writer = company.titled("Technical Writer")
    return {
        "waypost_roadmap.xlsx": workbook({"Roadmap": [("Theme", "Stage"), *stages]}),
        "Releases/waypost_4.0.md": note(
            "Waypost 4.0",
            writer,
            "Our largest release so far.",
            "The timeline view shows cards by date.",
            "Search forgives a typo.",
            "Boards can be exported as CSV or JSON.",
        ),
        "Releases/waypost_4.1_draft.md": note(
            "Waypost 4.1 (draft)",
            writer,
            "Not yet announced.",
            "Filters can be saved and shared.",
            "Pages load faster, thanks to a lighter date picker.",
        ),
        "Design/filter_usability_test.odt": odt(
            [
                Heading("Usability test: filters"),
                f"Led by {company.titled('Product Designer').name}, with five people in each round.",
                Grid([("Round", "Button", "Found it"), (1, "Icon only", 1), (2, "Icon and label", 5)]),
                "We keep the label.",
            ]
        ),
        "Archive/waypost_roadmap_2023.csv": csv_file(
            [("Theme", "Outcome"), ("Comments", "Shipped"), ("Duplicate cards", "Shipped"), ("Voice notes", "Dropped")]
        ),
    }


def sales(company: Company, rng: Random) -> dict[str, bytes]:
    story = rng.choice(["a bakery opening a second shop", "a museum planning a show", "a town running a festival"])
    return {
        "Enablement/waypost_pitch.pptx": slides(
            [
                Slide("Waypost", ["Plans that the whole team can read"]),
                Slide("Why teams switch", ["One board instead of five spreadsheets", "A timeline that keeps up"]),
                Slide("Getting started", ["Bring one real project", "Begin with a template"]),
            ]
        ),
        "Enablement/demo_script.md": note(
            "Demo script",
            company.titled("Solutions Engineer"),
            f"The demo workspace tells the story of {story}.",
            "Ask how they plan today before you show anything.",
            "Move a card, then show the timeline following it.",
            "End with a search that has a typo in it.",
        ),
        "Enablement/common_questions.csv": csv_file(
            [
                ("Question", "Answer"),
                ("Can boards be exported?", "Yes, as CSV or JSON, from the board menu."),
                ("Is there anything to install?", "No, it runs in the browser."),
                ("Can a deleted card be brought back?", "Yes, from the board's history."),
            ]
        ),
        "Enablement/kickoff_checklist.docx": docx(
            [
                Heading("Customer kickoff checklist"),
                f"Kept by {company.titled('Customer Success Manager').name}.",
                Bullets(["Ask them to bring a real project.", "Build the first board together.", "Agree on a goal."]),
            ]
        ),
        "Archive/demo_script_2022.txt": b"Demo script for Waypost 2 (retired)\n\nOpen the list view. Sort. Print.\n",
    }


def marketing(company: Company, rng: Random) -> dict[str, bytes]:
    director = company.head_of("Marketing")
    return {
        "Brand/brand_guide.pdf": pdf(
            [
                Heading("Brand guide"),
                Heading("Voice", 2),
                Bullets(["Say what the reader can do.", "Prefer the short word.", "Waypost has one capital letter."]),
                Heading("Colours", 2),
                Grid(
                    [("Name", "Hex", "Use"), ("Harbour", "#1F4E79", "Logo, headings"), ("Moss", "#5B8C5A", "Accents")]
                ),
            ],
            footer=company.name,
        ),
        "Brand/brand_guide (old).md": note(
            "Brand guide, 2021 (superseded)",
            director,
            "Replaced by brand_guide.pdf.",
            "The logo is orange on white.",
            "Headings are set in capitals.",
        ),
        "Brand/logo.svg": b'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 64 64">'
        b'<path fill="#1F4E79" d="M20 6h6v6h22l10 10-10 10H26v26h-6z"/></svg>\n',
        "Campaigns/timeline_launch.md": note(
            "Campaign: see the whole plan",
            director,
            "Introduces the timeline view to team leads who still plan in spreadsheets.",
            "A short film for the home page.",
            "A webinar with a live demo.",
            "Three posts, each built on one real plan.",
        ),
        "Content/blog_posts.csv": csv_file(
            [("Post", "Readers"), *((post, rng.randrange(400, 4000)) for post in POSTS)]
        ),
        "Archive/meetup_2023.txt": b"Meetup 2023, afterwards\n\nGood talks. Next time, bring a second microphone.\n",
    }
