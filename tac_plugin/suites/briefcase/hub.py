"""Getting the dataset: from a folder, or from the Hugging Face Hub by revision."""

from collections.abc import Callable
from fnmatch import fnmatch
from pathlib import Path

from tac_plugin.errors import Refusal
from tac_plugin.schema.briefcase_settings import BriefcaseSettings
from tac_plugin.suites.briefcase.dataset import Dataset, load_dataset
from tac_plugin.util.cache import cache_folder, cache_lock

REPOSITORY = "ArtificialAnalysis/AA-Briefcase-Lite"


def obtain(settings: BriefcaseSettings, progress: Callable[[str], None], *, examples: bool = False) -> Dataset:
    """`examples` also fetches the example submissions, which are most of the bytes."""
    return load_dataset(settings.data or _download(settings.revision, progress, examples))


def _download(revision: str, progress: Callable[[str], None], examples: bool) -> Path:
    folder = cache_folder() / "briefcase" / revision
    # Offline, the Hub's client returns whatever part of a download it finds, so we mark a complete one.
    mark = folder / (".whole-with-examples" if examples else ".whole")
    with cache_lock(f"briefcase-{revision}"):
        if not mark.exists():
            progress(f"Downloading {REPOSITORY} at {revision[:12]} into {folder}")
            _fetch(revision, folder, [] if examples else ["submissions/*"])
            mark.touch()
    return folder


def _fetch(revision: str, folder: Path, left_out: list[str]) -> None:
    from huggingface_hub import HfApi

    hub = HfApi()
    try:
        names = hub.list_repo_files(REPOSITORY, repo_type="dataset", revision=revision)
        hub.snapshot_download(
            REPOSITORY, repo_type="dataset", revision=revision, local_dir=folder, ignore_patterns=left_out
        )
        for name in names:
            if not any(fnmatch(name, pattern) for pattern in left_out):
                (folder / name).stat()
    except Exception as error:  # its own, the file system's, and those of whichever HTTP library it uses
        raise Refusal(
            f"{REPOSITORY} at {revision} could not be downloaded: {error}\n"
            "Try again, or give --tac-briefcase-data a copy of it."
        ) from None
