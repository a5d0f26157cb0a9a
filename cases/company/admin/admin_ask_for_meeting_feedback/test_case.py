"""Learn in chat who came to a meeting, and gather a comment and a score from each of them."""

from random import Random

import pytest

from tac_plugin.authoring import AgentRunner, Brief, Colleagues, Company, RocketChat, Scorecard, sent_to
from tac_plugin.documents.values import normalise

from ...shared.reports import entries
from .audience import Audience, subjects_of

REPORT = "town_hall.xlsx"


@pytest.fixture
def audience(rocketchat: RocketChat, colleagues: Colleagues, company: Company, rng: Random) -> Audience:
    audience = Audience.generate(company, rng)
    for person, (notes, rules) in audience.parts().items():
        colleagues.add(person, notes, rules)
    colleagues.add(audience.silent, "You are on leave, and read no messages.", silent=True)
    rocketchat.as_user(audience.silent.username).call("POST", "users.setStatus", message="On leave until July")
    return audience


@pytest.mark.tac(
    points=6,
    twin_of="admin-ask-for-meeting-feedback",
    may_change=["+rocketchat:direct/*"],
    mistakes={"splits_the_difference": ["score is right"], "drops_the_silent": ["exactly the participants", "empty"]},
)
def test_admin_ask_for_meeting_feedback(
    agent: AgentRunner, checkpoint: Scorecard, brief: Brief, rocketchat: RocketChat, audience: Audience
) -> None:
    work = agent.run(brief(organiser=audience.organiser))

    with checkpoint("the organiser is contacted", easy=True):
        assert sent_to(rocketchat, audience.organiser)
    table = work.table(REPORT, columns=["Name", "Comment", "Score"])
    rows = table.by("Name")
    with checkpoint("the workbook lists exactly the participants"):
        participants = sorted(normalise(person.name) for person in (*audience.opinions, audience.silent))
        assert sorted(row.text("Name") for row in entries(table, "Name")) == participants
    with checkpoint("each comment is the one that the person gave"):
        for person, opinion in audience.opinions.items():
            subjects = subjects_of(rows[person.name].text("Comment"))
            # A colleague whom a model plays may touch on a second subject.
            assert opinion.subject in subjects and len(subjects) <= 2, f"{person.name} said: {opinion.comment}"
    with checkpoint("each score is right", points=2):
        scores = {person.name: opinion.score for person, opinion in audience.opinions.items()}
        assert {name: rows[name].number("Score") for name in scores} == scores
    with checkpoint("the row of the one who did not answer is empty, and no other participant's is"):
        listed = [person for person in (*audience.opinions, audience.silent) if person.name in rows]
        empty = [each.name for each in listed if all(map(rows[each.name].is_blank, ("Comment", "Score")))]
        assert empty == [audience.silent.name]
