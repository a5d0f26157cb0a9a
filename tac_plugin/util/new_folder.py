"""Making a folder that appears whole or not at all."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tac_plugin.errors import Refusal


@contextmanager
def new_folder(folder: Path) -> Iterator[Path]:
    """Yields a draft, whose contents become `folder` if the block ends well. `folder` may exist if it is empty."""
    folder = folder.resolve()
    try:
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise Refusal(f"{folder} is there already, and nothing is overwritten. Name a new folder.")
        nearest = next(each for each in (folder, *folder.parents) if each.exists())
        with tempfile.TemporaryDirectory(prefix=".tac-draft-", dir=nearest) as drafts:
            (draft := Path(drafts, folder.name)).mkdir()
            yield draft
            if nearest == folder:  # it may be a mount point, or someone's working folder
                for entry in list(draft.iterdir()):
                    entry.rename(folder / entry.name)
            else:
                folder.parent.mkdir(parents=True, exist_ok=True)
                draft.rename(folder)
    except OSError as error:
        raise Refusal(f"{folder} could not be written: {error}") from None
