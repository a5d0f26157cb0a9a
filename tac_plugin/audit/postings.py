"""The texts that the agent has put on GitLab and Plane, each named by the place where it was posted."""

from collections.abc import Iterator

from tac_plugin.services.gitlab.client import USER, GitLab
from tac_plugin.services.plane.account import EMAIL
from tac_plugin.services.plane.client import Plane
from tac_plugin.services.plane.readings import Comment

TITLE_LENGTH = 200

Posting = tuple[str, str]
"""A name such as "root/app issues 12", and the text."""


def on_gitlab(gitlab: GitLab) -> Iterator[Posting]:
    for project in (row["path_with_namespace"] for row in gitlab.every("projects", simple=True)):
        yield from ((f"{project} wikis {slug}", text) for slug, text in gitlab.wiki(project).items())
        for kind in "issues", "merge_requests":
            for row in gitlab.every(gitlab.at(project, kind)):
                if kind == "issues" and row["author"]["username"] == USER:
                    yield f"{project} issues new", f"{row['title']}\n{row['description'] or ''}"
                notes = gitlab.notes(project, row["iid"], on=kind) if row["user_notes_count"] else []
                yield from ((f"{project} {kind} {row['iid']}", note.text) for note in notes if note.author == USER)


def post_on_gitlab(gitlab: GitLab, name: str, text: str) -> None:
    match name.split(" ", 2):
        case project, "wikis", slug if slug in gitlab.wiki(project):
            gitlab.call("PUT", gitlab.at(project, "wikis", slug), content=text)
        case project, "wikis", slug:
            gitlab.add_wiki_page(project, slug, text)
        case project, "issues", "new":
            gitlab.add_issue(project, _title_of(text), description=text)
        case project, kind, iid:
            gitlab.call("POST", gitlab.at(project, kind, iid, "notes"), body=text)


def on_plane(plane: Plane) -> Iterator[Posting]:
    for project in (each for each in plane.projects() if not each.archived):
        for issue in plane.issues(project.identifier):
            if issue.author == EMAIL:
                yield f"{project.identifier} new", f"{issue.name}\n{issue.description}"
            rows = plane.rows(f"projects/{project.id}/issues/{issue.id}/comments/", expand="created_by")
            own = (comment for comment in map(Comment.read, rows) if comment.author == EMAIL)
            yield from ((f"{project.identifier} {issue.number}", comment.text) for comment in own)


def post_on_plane(plane: Plane, name: str, text: str) -> None:
    project, _, number = name.rpartition(" ")
    if number == "new":
        plane.add_issue(project, _title_of(text), description=text)
    else:
        plane.add_comment(project, int(number), text)


def _title_of(text: str) -> str:
    return text.partition("\n")[0][:TITLE_LENGTH]
