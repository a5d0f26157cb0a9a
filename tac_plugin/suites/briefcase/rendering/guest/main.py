"""The converters' entry point. It works in the current folder."""

import json
import sys
import warnings
from importlib import import_module
from pathlib import Path

from . import limits, specimens
from .conversion import Conversion
from .fitting import fit
from .programs import Broken, Unreadable

# Each kind is a module with `convert(path, conversion)`. Any other ending is tried as text.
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
        if job == "self-test":
            for kind in sorted(set(map(_kind, names))):
                _self_test(kind, mode == "pictures")
        else:
            _render(names[0], mode == "pictures")
    except (Broken, ImportError) as error:
        sys.exit(str(error))


def _kind(name: str) -> str:
    return next((kind for kind, endings in KINDS.items() if name.lower().endswith(endings)), "text")


def _render(name: str, pictures: bool) -> None:
    conversion = _convert(_kind(name), Path("input"), pictures)
    if conversion.file_at_fault:
        # The file is at fault only if the converter passes its self-test and then fails on the file again.
        _self_test(_kind(name), pictures)
        conversion = _convert(_kind(name), Path("input"), pictures)
    sections, cuts = fit(conversion.sections, limits.CHARACTERS)
    found = {"sections": sections, "pictures": conversion.pictures, "notes": [*dict.fromkeys(conversion.notes), *cuts]}
    Path("rendered.json").write_text(json.dumps(found, ensure_ascii=False), encoding="utf-8", errors="replace")


def _convert(kind: str, path: Path, pictures: bool) -> Conversion:
    conversion = Conversion(pictures)
    if not path.stat().st_size:
        conversion.notes.append("The file is empty.")
        return conversion
    try:
        import_module(f".{kind}", __package__).convert(path, conversion)
    except Unreadable as cause:
        conversion.note_file_fault("The file is corrupt or is not what its name says, and cannot be opened", cause)
    return conversion


def _self_test(kind: str, pictures: bool) -> None:
    try:
        getattr(specimens, kind)(path := Path(f"specimen-{kind}"))
    except Unreadable as cause:
        raise Broken(f"no {kind} could be made to try its converter on: {cause}") from None
    conversion = _convert(kind, path, pictures)
    if conversion.file_at_fault:
        raise Broken(f"the {kind} converter fails on a sound file. {' '.join(conversion.notes)}")
    seen_only = pictures and kind == "image"
    if not seen_only and specimens.MARK not in "".join(conversion.sections):
        raise Broken(f"the {kind} converter loses the text of a sound file")
    if pictures and kind != "text" and not conversion.pictures:
        raise Broken(f"the {kind} converter makes no picture of a sound file")
