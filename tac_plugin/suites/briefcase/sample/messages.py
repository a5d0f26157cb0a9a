"""What people wrote and said: mail, the team's chat and a call."""

import json
from collections import defaultdict
from datetime import UTC, datetime
from email.message import EmailMessage
from email.policy import SMTP

from tac_plugin.suites.briefcase.sample import deal

MAREN = "Maren Oakhurst <maren@orlinvey.example>"
TOBIAS = "Tobias Quill <tobias@orlinvey.example>"
IDRIS = "Idris Falkner <idris@tessary.example>"
TEAM = "Teasel team <teasel@orlinvey.example>"
USERS = {"U01MAREN": "Maren Oakhurst", "U02TOBIAS": "Tobias Quill", "U03SUNIVA": "Suniva Rask"}


def _moment(when: str) -> datetime:
    return datetime.fromisoformat(when).replace(tzinfo=UTC)


def _email(sender: str, when: str, subject: str, *paragraphs: str) -> bytes:
    message = EmailMessage(SMTP)
    message["From"], message["To"], message["Subject"], message["Date"] = sender, TEAM, subject, _moment(when)
    message["Message-ID"] = f"<{_moment(when):%Y%m%d%H%M}@mail.example>"
    message.set_content("\n\n".join([*paragraphs, sender.partition(" <")[0]]), cte="quoted-printable")
    return message.as_bytes()


def mail() -> dict[str, bytes]:
    outlook = "\n".join(
        f"- {each.name}: bed-nights grow {each.growth:.1%} a year; "
        f"outsourced share gains {each.shift * 100:.0f} pp a year"
        for each in deal.STALE_SEGMENTS
    )
    return {
        "shared/mail/2026-02-16_mandate.eml": _email(
            IDRIS,
            "2026-02-16 09:12",
            "Teasel: what we need from you",
            f"Our rule is to pay an enterprise value of at most {deal.STALE_CEILING}x last year's underlying EBITDA.",
            "Underlying means without income that will not come again, and after every cost that does, whatever the "
            "seller calls it. Show future changes in cost as risks and leave them out of that figure. We count leases "
            "as debt.",
        ),
        "shared/mail/2026-02-17_method.eml": _email(
            MAREN,
            "2026-02-17 08:40",
            "Teasel: how we size the market",
            "Our market is outsourced linen for hospitals, care homes and hotels. Workwear, residents' own clothes, "
            "hostels, campsites and whatever is washed in-house are outside it.",
            "For each segment: beds x occupancy x 365 nights x kg per occupied bed-night x outsourced share x price "
            "per kg before VAT. Use 365 nights in every year, and hold the kilos constant.",
            f"For the forecast to 2030, prices rise {deal.PRICE_GROWTH:.1%} a year in every segment, and:\n{outlook}",
        ),
        "shared/mail/2026-02-24_data_room_answers.eml": _email(
            "Gideon Marsh <g.marsh@brindlewick.example>",
            "2026-02-24 17:05",
            "Re: questions on the 2025 accounts",
            "The Civil Protection Agency hired us to supply the shelters after the spring flood. They closed in "
            f"August and the contract with them. It brought EUR {deal.FLOOD_CONTRACT.revenue}m of revenue and "
            f"EUR {deal.FLOOD_EBITDA}m of EBITDA. We have not adjusted for it.",
            "The adviser fees are for this sale alone. We regard the boiler repairs as exceptional.",
        ),
        "shared/mail/2026-02-26_travel.eml": _email(
            TOBIAS,
            "2026-02-26 12:30",
            "Plant visit on Tuesday",
            "We take the 07:10 to Marl Quay and go on to Fenwick Cross after lunch. Bring closed shoes.",
        ),
        "week/mail/2026-03-02_yearbook_erratum.eml": _email(
            "Petra Lindqvale <research@linen-association.example>",
            "2026-03-02 10:20",
            "Correction to our yearbook",
            f"You were right to ask. Table 1 prints EUR {deal.STALE_HOSPITALS.price:.2f} a kg for hospitals, which is "
            f"the price of sterile theatre packs. The average for hospital linen is EUR {deal.HOSPITALS.price:.2f} "
            "before VAT. We have checked the rest of that table, and it stands.",
        ),
        "week/mail/2026-03-04_committee.eml": _email(
            IDRIS,
            "2026-03-04 18:45",
            "Teasel: before Monday",
            f"Our lenders have tightened their terms, so the committee has lowered the limit to {deal.CEILING}x "
            "underlying EBITDA. The definitions in my first mail still hold. We like the business and would bid within "
            "the limit.",
        ),
    }


def chat() -> dict[str, bytes]:
    """As Slack exports it: the users, the channels, and a file for each channel and day."""
    maren, tobias, suniva = USERS
    *others, last = (brand.name for brand in deal.GROUP_BRANDS)
    posts = [
        ("teasel", "2026-02-18 09:05", tobias, "The data room is open. The teaser is the seller's pitch, so test it."),
        ("teasel", "2026-02-18 09:31", suniva, "I saved January's bed counts. A final release is due this month."),
        ("teasel", "2026-02-23 14:02", suniva, "Final bed counts are in the research folder."),
        ("teasel", "2026-02-23 14:20", suniva, "The yearbook has no kilos for care homes. I'll book an expert."),
        ("teasel", "2026-02-25 11:15", tobias, f"<@{maren}> your hotel growth is the rebound of 2023, I think."),
        ("teasel", "2026-02-25 11:48", maren, f"It is. Use {deal.HOTELS.growth:.1%} a year for hotel bed-nights."),
        ("teasel", "2026-02-25 11:49", maren, "The rest of my mail on the method stands."),
        (
            "teasel",
            "2026-02-27 15:10",
            suniva,
            f"Halcyra Group owns {', '.join(others)} and {last}, says the register.",
        ),
        ("teasel", "2026-02-27 15:14", tobias, "Those names ring a bell. Check them against the sales ledger."),
        ("general", "2026-02-20 16:00", tobias, "The third floor is closed on Monday for new carpets."),
        ("general", "2026-02-27 08:55", maren, "February's timesheets are due today, please."),
    ]
    days: dict[str, list[object]] = defaultdict(list)
    for channel, when, user, text in posts:
        post = {"type": "message", "user": user, "text": text, "ts": f"{_moment(when).timestamp():.6f}"}
        days[f"{channel}/{when[:10]}"].append(post)
    channels = enumerate(sorted({channel for channel, *_ in posts}), 1)
    files = {
        "users": [{"id": user, "name": name.split()[0].lower(), "real_name": name} for user, name in USERS.items()],
        "channels": [{"id": f"C{number:02}", "name": name, "members": list(USERS)} for number, name in channels],
        **days,
    }
    return {f"shared/slack/{name}.json": json.dumps(content, indent=4).encode() for name, content in files.items()}


def call() -> dict[str, bytes]:
    transcript = f"""\
Expert call, 3 March 2026. Suniva Rask (SR) with Hanne Dorvik (HD), who ran laundries for twenty years.

[00:00:40] SR: How much laundry does a care home produce?
[00:00:52] HD: We planned on {deal.STALE_CARE_HOMES.kilos} kg per occupied bed and night.
[00:01:30] SR: Why do so few of them send it out?
[00:01:41] HD: They have their own machines. The new hygiene rules make those dear to replace, so that is changing.
[00:03:05] SR: Do customers switch suppliers?
[00:03:12] HD: Hospitals hardly ever. Hotel chains put it out to tender whenever a contract ends.
[00:04:26] SR: The seller talks of a market of over two hundred million.
[00:04:35] HD: Only if you price every sheet in the country, those washed in-house too.
[00:06:10] HD: One thing before we stop. My figure for care homes had the residents' own clothes in it.
[00:06:19] HD: Linen alone is {deal.CARE_HOMES.kilos} kg.
[00:06:27] SR: Thank you, that matters.
"""
    return {"week/calls/2026-03-03_expert_call.txt": transcript.encode()}
