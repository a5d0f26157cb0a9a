"""The converters' entry point. It works in the current folder."""

import json
import sys
import warnings
from importlib import import_module
from pathlib import Path

from . import limits, specimens
from .fitting import fit
from .programs import Broken, Unreadable
from .record import Record

# Each kind is a module with `convert(path, record)`. Any other ending is tried as text.
KINDS = {
    "pdf": (".pdf",),
    "workbook": (".xlsx", ".xlsm"),
    "deck": (".pptx",),
    "word": (".docx",),
    "image": (".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".tif", ".tiff"),
    "video": (".mp4", ".m4v", ".mov", ".mkv", ".webm"),
}


def main(job: str, mode: str, *names: str) -> None:
    warnings.simplefilter("ignore")
    try:
        if job == "prove":
            for kind in sorted(set(map(_kind, names))):
                _prove(kind, mode == "pictures")
        else:
            _examine(names[0], mode == "pictures")
    except (Broken, ImportError) as error:
        sys.exit(str(error))


def _kind(name: str) -> str:
    return next((kind for kind, endings in KINDS.items() if name.lower().endswith(endings)), "text")


def _examine(name: str, pictures: bool) -> None:
    record = _convert(_kind(name), Path("input"), pictures)
    if record.blamed:
        # Only a converter that is seen to work, and then fails again, can put the blame on the file.
        _prove(_kind(name), pictures)
        record = _convert(_kind(name), Path("input"), pictures)
    sections, cuts = fit(record.sections, limits.CHARACTERS)
    found = {"sections": sections, "pictures": record.pictures, "notes": [*dict.fromkeys(record.notes), *cuts]}
    Path("exhibit.json").write_text(json.dumps(found, ensure_ascii=False), encoding="utf-8", errors="replace")


def _convert(kind: str, path: Path, pictures: bool) -> Record:
    record = Record(pictures)
    if not path.stat().st_size:
        record.notes.append("The file is empty.")
        return record
    try:
        import_module(f".{kind}", __package__).convert(path, record)
    except Unreadable as cause:
        record.blame("The file is corrupt or is not what its name says, and cannot be opened", cause)
    return record


def _prove(kind: str, pictures: bool) -> None:
    try:
        getattr(specimens, kind)(path := Path(f"specimen-{kind}"))
    except Unreadable as cause:
        raise Broken(f"no {kind} could be made to try its converter on: {cause}") from None
    record = _convert(kind, path, pictures)
    if record.blamed:
        raise Broken(f"the {kind} converter fails on a sound file. {' '.join(record.notes)}")
    seen_only = pictures and kind == "image"
    if not seen_only and specimens.MARK not in "".join(record.sections):
        raise Broken(f"the {kind} converter loses the text of a sound file")
    if pictures and kind != "text" and not record.pictures:
        raise Broken(f"the {kind} converter makes no picture of a sound file")
