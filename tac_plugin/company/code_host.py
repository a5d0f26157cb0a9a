"""Putting the company into an empty GitLab."""

import tomllib
from importlib.resources import files
from random import Random

from tac_plugin.company.backlog import developers, draw_tickets, draw_times
from tac_plugin.company.generated import Company
from tac_plugin.company.repositories import author_of, file_tickets, open_project
from tac_plugin.services.gitlab.client import GitLab
from tac_plugin.services.gitlab.pushing import Commit


def populate_code_host(company: Company, gitlab: GitLab) -> None:
    rng = Random(f"gitlab/{company.seed}")
    for each in company.staff:
        gitlab.add_user(each.username, each.name, email=each.email, bio=each.bio)
    script = tomllib.loads(files("tac_plugin.company").joinpath("projects.toml").read_text(encoding="utf-8"))
    backlog = draw_tickets(rng, 60)
    for name, plan in script.items():
        project = open_project(gitlab, company, rng, name, plan["description"], files=plan["files"])
        own = [ticket for ticket in backlog if _home_of(ticket.kind, ticket.area) == name]
        file_tickets(gitlab, project, company, rng, own)
        for title, text in plan.get("wiki", {}).items():
            gitlab.add_wiki_page(project, title, text)
        if proposal := plan.get("proposal"):
            author, (when,) = rng.choice(developers(company)), draw_times(rng, company, 1, days=14)
            title, branch = proposal["title"], proposal["branch"]
            gitlab.push(project, [Commit(title, proposal["files"], author_of(author), when, branch)])
            gitlab.add_merge_request(project, title, branch, author=author.username, created=when)


def _home_of(kind: str, area: str) -> str:
    return "waypost-docs" if kind == "documentation" else "waypost-web" if area == "frontend" else "waypost"
