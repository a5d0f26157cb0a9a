import subprocess
import sys
from random import Random

import pytest

from tac_plugin.company import Company
from tac_plugin.company.history import past_messages
from tac_plugin.company.names import FIRST_NAMES, LAST_NAMES

TITLES = [
    "Chief Executive Officer",
    "Chief Technology Officer",
    "Finance Director",
    "Accountant",
    "HR Manager",
    "Recruiter",
    "Office Manager",
    "Data Analyst",
    "Product Manager",
]


@pytest.fixture(scope="module")
def companies():
    return [Company.generate(seed) for seed in range(-2, 60)]


def test_no_name_is_part_of_another():
    names = [name.lower() for name in FIRST_NAMES + LAST_NAMES]
    assert min(len(FIRST_NAMES), len(LAST_NAMES)) >= 150
    assert all(name.isascii() and name.isalpha() for name in names)
    assert [name for name in names if sum(name in other for other in names) > 1] == []


def test_nobody_shares_a_name_or_an_id(companies):
    for company in companies:
        for field in ("first_name", "last_name", "username", "email", "employee_id"):
            assert len({getattr(each, field) for each in company.staff}) == 40


def test_each_seed_has_its_own_staff(companies):
    assert len({company.staff for company in companies}) == len(companies)


def test_every_line_of_report_ends_at_the_chief_executive(companies):
    for company in companies:
        for each in company.staff:
            for _ in range(3):
                each = company.employee(each.manager) if each.manager else each
            assert each == company.titled("Chief Executive Officer")
            assert each.manager is None


def test_departments_and_titles_are_filled(companies):
    for company in companies:
        assert len(company.departments) == 9
        assert all(len(company.in_department(name)) >= 3 for name in company.departments)
        assert [company.titled(title).title for title in TITLES] == TITLES
        assert company.titled("Accountant").manager == company.head_of("Finance").username
        assert all(each.hired.year < 2024 for each in company.staff)


def test_a_lookup_without_exactly_one_answer_is_refused():
    company = Company.generate(0)
    with pytest.raises(LookupError, match="4 people"):
        company.titled("Software Engineer")
    with pytest.raises(LookupError, match="0 people"):
        company.titled("Astronaut")
    with pytest.raises(LookupError, match="Legal"):
        company.head_of("Legal")


def test_outsiders_share_no_name_with_anyone():
    company = Company.generate(0)
    everyone = company.outsiders(Random(1), 130) + [each.name for each in company.staff]
    assert len({part for name in everyone for part in name.split()}) == 2 * 170
    with pytest.raises(ValueError, match="outsiders"):
        company.outsiders(Random(1), 500)


def test_only_members_speak_and_only_in_the_past(companies):
    for company in companies:
        for past in past_messages(company):
            assert past.author in company.channel(past.channel).members
            assert company.employee(past.author).hired < past.sent.date() < company.today


def test_importing_loads_no_heavy_library():
    code = "import sys, tac_plugin.company, tac_plugin.documents.making; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"openpyxl", "reportlab", "PIL", "odf", "docx", "pptx", "httpx"}.isdisjoint(loaded)
