"""The parts of an Office file, and the links between them."""

import posixpath
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree import ElementTree
from zipfile import ZipFile


class Part(NamedTuple):
    package: ZipFile
    name: str = ""
    """The package itself has none."""

    def xml(self) -> ElementTree.Element:
        return ElementTree.fromstring(self.package.read(self.name))

    def links(self, *kinds: str) -> dict[str, "Part"]:
        """By id, the parts of these kinds that it refers to."""
        folder, file = posixpath.split(self.name)
        listing = Part(self.package, posixpath.join(folder, "_rels", f"{file}.rels"))
        if listing.name not in self.package.NameToInfo:
            return {}
        return {
            link.attrib["Id"]: Part(self.package, _resolve(folder, link.attrib["Target"]))
            for link in listing.xml()
            if link.attrib["Type"].rpartition("/")[2] in kinds and link.get("TargetMode") != "External"
        }

    def main(self) -> "Part":
        (part,) = self.links("officeDocument").values()
        return part


def link_id(element: ElementTree.Element) -> str:
    return next(value for key, value in element.attrib.items() if key.endswith("}id"))


def _resolve(folder: str, target: str) -> str:
    return posixpath.normpath(posixpath.join(folder, unquote(target))).lstrip("/")
