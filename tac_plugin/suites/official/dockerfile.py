"""The part of the Dockerfile language that task folders use."""

import json
import re
import shlex
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from tac_plugin.errors import MalformedCase

# They describe how a container is started or labelled, and change nothing in its files.
IGNORED = {"FROM", "LABEL", "EXPOSE", "CMD", "MAINTAINER"}

_VARIABLE = re.compile(r"\$(?:(\w+)|\{(\w+)\})")


@dataclass(frozen=True)
class Copy:
    sources: tuple[str, ...]
    destination: str
    into_folder: bool


@dataclass(frozen=True)
class RunStep:
    command: str | list[str]
    env: Mapping[str, str]
    workdir: str


@dataclass
class Dockerfile:
    """`env` and `workdir` are as the last instruction left them."""

    env: dict[str, str]
    workdir: str
    steps: list[Copy | RunStep] = field(default_factory=list)

    @classmethod
    def read(cls, path: Path, env: Mapping[str, str], workdir: str) -> "Dockerfile":
        dockerfile = cls(dict(env), workdir)
        lines = [line for line in path.read_text("utf-8-sig").splitlines() if line.strip()[:1] not in ("", "#")]
        for line in re.sub(r"\\[ \t]*\n", "", "\n".join(lines)).splitlines():
            keyword, argument = [*line.split(maxsplit=1), ""][:2]
            try:
                dockerfile._follow(keyword.upper(), argument.strip())
            except ValueError as fault:
                raise MalformedCase(f"{path} cannot be staged at `{line.strip()}`: {fault}") from None
        return dockerfile

    def _follow(self, keyword: str, argument: str) -> None:
        if keyword == "RUN":
            self.steps.append(RunStep(_exec_form(argument) or argument, dict(self.env), self.workdir))
        elif keyword == "COPY":
            *sources, destination = map(self._expand, _exec_form(argument) or shlex.split(argument))
            if not sources or sources[0].startswith("--"):
                raise ValueError("COPY takes sources and a destination, and no options")
            into_folder = destination.endswith(("/", "/.")) or destination == "."
            self.steps.append(Copy(tuple(sources), self._absolute(destination), into_folder))
        elif keyword == "ENV":
            first, *rest = words = shlex.split(argument)
            pairs = [word.split("=", 1) for word in words] if "=" in first else [[first, " ".join(rest)]]
            self.env |= {name: self._expand(value) for name, value in pairs}
        elif keyword == "WORKDIR":
            self.workdir = self._absolute(self._expand(argument))
            self.steps.append(RunStep(["mkdir", "-p", self.workdir], dict(self.env), "/"))
        elif keyword not in IGNORED:
            raise ValueError("without Docker, only COPY, ENV, RUN and WORKDIR are followed")

    def _expand(self, text: str) -> str:
        return _VARIABLE.sub(lambda match: self.env.get(match[1] or match[2], ""), text)

    def _absolute(self, path: str) -> str:
        return str(PurePosixPath(self.workdir, path))


def _exec_form(argument: str) -> list[str] | None:
    with suppress(ValueError):
        if isinstance(words := json.loads(argument), list):
            return [str(word) for word in words]
    return None
