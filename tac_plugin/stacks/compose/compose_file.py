"""What a service's Compose file says: its images, its ports, its memory and the data that it is restored from."""

import re
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from typing import Self

import yaml
from pydantic import BaseModel

FOLDER = Path(str(files("tac_plugin.recipes")), "compose")
_IMAGE = re.compile(r"\$\{TAC_IMAGE_(\w+):-([^}]+)\}")


class DataFile(BaseModel, frozen=True):
    name: str
    url: str
    sha256: str | None = None
    service: str
    path: str


class ComposeFile(BaseModel, frozen=True):
    name: str
    path: Path
    services: tuple[str, ...]
    images: Mapping[str, str]
    """The default image for each role."""
    ports: Mapping[int, str]
    """"service:port" behind each port of the company's host name."""
    memory_mb: int
    inputs: tuple[DataFile, ...] = ()

    @property
    def starts_empty(self) -> bool:
        """An embedded service is given its case's data after it has started."""
        return self.path.parent.name == "embedded"

    @classmethod
    def read(cls, file: Path) -> Self:
        document = yaml.safe_load(file.read_bytes())
        named = " ".join(service["image"] for service in document["services"].values())
        images = {role.lower(): image for role, image in _IMAGE.findall(named)}
        return cls(name=file.stem, path=file, services=tuple(document["services"]), images=images, **document["x-tac"])


def compose_files(kind: str) -> dict[str, ComposeFile]:
    """`kind` is "vendor" or "embedded"."""
    return {file.stem: ComposeFile.read(file) for file in sorted((FOLDER / kind).glob("*.yaml"))}
