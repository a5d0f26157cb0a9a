"""`tac-eval pairwise`."""

import argparse
import io
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path

import pytest

from tac_plugin.cli.launcher import run_here
from tac_plugin.errors import Refusal
from tac_plugin.runs.store import StoredRun, new_run_folder, save
from tac_plugin.sandbox.spec import SandboxSpec
from tac_plugin.schema.briefcase_settings import BriefcaseSettings
from tac_plugin.suites.briefcase.dataset import Dataset
from tac_plugin.suites.briefcase.hub import obtain
from tac_plugin.suites.briefcase.pairwise import report
from tac_plugin.suites.briefcase.pairwise.records import PairwiseComparison
from tac_plugin.suites.briefcase.pairwise.schedule import Pairing, schedule
from tac_plugin.suites.briefcase.pairwise.shown_files import Converter
from tac_plugin.suites.briefcase.pairwise.sides import PairwiseSide, example_sides, load_runs, run_sides
from tac_plugin.suites.briefcase.pairwise.tournament import Tournament
from tac_plugin.suites.briefcase.system import own_spec
from tac_plugin.trial.runtime import Runtime
from tac_plugin.util.ranges import COUNT

RESULTS = "pairwise.json"


class ProjectReader:
    """Has pytest read the project's settings and hooks as for a run, and collect nothing."""

    def __init__(self, overrides: Sequence[str]) -> None:
        self._overrides = overrides
        self.found: Runtime | Refusal | None = None

    def pytest_collection(self, session: pytest.Session) -> bool:
        from tac_plugin.plugin.backends import choose_backends
        from tac_plugin.plugin.configuration import RUNTIME

        self.found = session.config.stash[RUNTIME]
        self.found.progress = _progress
        try:
            self._refuse_unknown_settings(session.config)
            choose_backends(session.config, [])
        except Refusal as refusal:
            self.found = refusal
        return True

    def _refuse_unknown_settings(self, config: pytest.Config) -> None:
        """pytest would pass over a misspelt one, and the deliverables would go to the wrong endpoint."""
        for name, _, _ in (override.partition("=") for override in self._overrides):
            try:
                config.getini(name)
            except ValueError:
                raise Refusal(f"-o {name} is no setting. `tac-eval run --help` lists them.") from None


def pairwise(args: list[str]) -> int:
    given = _parser().parse_args(args)
    if len(given.runs) < 2 and given.examples is None:
        raise Refusal("One run has nobody to meet. Give another, or --examples.")
    out = (given.out or new_run_folder(Path.cwd())).expanduser().absolute()
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise Refusal(f"{out} is there already, and nothing is overwritten. Give --out a new folder.")
    runs = load_runs(given.runs)
    judge = given.grader_model or _shared_judge(runs)
    dataset = obtain(_source(runs, given.data), _progress, examples=given.examples is not None)
    sides = run_sides(runs, dataset) + ([] if given.examples is None else example_sides(given.examples, dataset))
    pairings = schedule(dataset, sides)
    if all(pairing.match.by_default == "no_match" for pairing in pairings):
        nothing = "Nothing can be compared: no task with a pairwise check has two sides and a deliverable."
        raise Refusal("\n".join([nothing, *report.cautions(judge, sides)]))
    runtime = _read_project(given, judge)
    if not given.grader_model:
        _require_endpoint(runs, runtime)

    comparison = _compare(runtime, dataset, sides, pairings, out)
    print(*report.lines(comparison), f"Results: {out / RESULTS}", sep="\n")
    return 0 if comparison.complete else 1


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="tac-eval pairwise",
        description="Judge the briefcase suite's pairwise checks between runs, and give unofficial ratings.",
        allow_abbrev=False,
    )
    add, count = parser.add_argument, partial(COUNT.read, "--concurrency")
    add("runs", nargs="+", type=Path, metavar="RUN", help="a run's folder")
    add("--examples", nargs="*", metavar="MODEL", help="also meet the dataset's example submissions (default: all)")
    add("--data", type=Path, metavar="DIR", help="the dataset's folder (default: where the first run had it)")
    add("--grader-model", metavar="MODEL", help="the judge's model (default: the runs' own, if they agree)")
    add("--sandbox", metavar="NAME", help="auto (default), local or docker")
    add("--no-vision", action="store_true", help="show the judge text only")
    add("--concurrency", type=count, metavar="N", help="matches at once (default: tac_judge_concurrency, 8)")
    add("--out", type=Path, metavar="DIR", help="a new folder for the results (default: one under reports/)")
    add("-o", dest="settings", action="append", default=[], metavar="NAME=VALUE", help="a project setting, as pytest's")
    return parser


def _progress(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def _shared_judge(runs: Sequence[StoredRun]) -> str:
    judges = [run.record.settings.gateway.models.get("judge") for run in runs]
    names = sorted({judge.name for judge in judges if judge})
    if len(names) != 1:
        raise Refusal(f"The runs had {' and '.join(names) or 'no model'} for a judge. Choose one with --grader-model.")
    return names[0]


def _source(runs: Sequence[StoredRun], data: Path | None) -> BriefcaseSettings:
    source = BriefcaseSettings(data=data.expanduser().resolve()) if data else runs[0].record.settings.briefcase
    if source.data and not source.data.is_dir():
        raise Refusal(f"The dataset is not at {source.data}. Give --data its folder.")
    return source


def _read_project(given: argparse.Namespace, judge: str) -> Runtime:
    settings = [*given.settings, *["tac_judge_vision=false"] * given.no_vision]
    if given.concurrency is not None:
        settings.append(f"tac_judge_concurrency={given.concurrency}")
    args = ["--collect-only", f"--tac-grader-model={judge}", *(f"--override-ini={each}" for each in settings)]
    if given.sandbox:
        args.append(f"--tac-sandbox={given.sandbox}")
    reader = ProjectReader(given.settings)
    with redirect_stdout(output := io.StringIO()):
        run_here(args, [reader])
    if isinstance(reader.found, Runtime):
        return reader.found
    raise reader.found or Refusal(f"The project's settings could not be used.\n{output.getvalue()}".strip())


def _require_endpoint(runs: Sequence[StoredRun], runtime: Runtime) -> None:
    """A run may be a stranger's, so it never says where a key goes. Nor is its judge looked for somewhere else."""
    here = runtime.settings.gateway.models["judge"].base_url
    for run in runs:
        if (theirs := run.record.settings.gateway.models.get("judge")) and theirs.base_url and not here:
            raise Refusal(
                f"{run.folder} reached {theirs.name} at {theirs.base_url}, and this project names no endpoint. "
                "Give -o tac_grader_base_url=URL, or --grader-model for a model at its usual endpoint."
            )


def _compare(
    runtime: Runtime, dataset: Dataset, sides: list[PairwiseSide], pairings: list[Pairing], out: Path
) -> PairwiseComparison:
    settings, judge = runtime.settings.briefcase.judge, runtime.settings.gateway.models["judge"]
    matches = [pairing.match for pairing in pairings]
    contested = [pairing for pairing in pairings if not pairing.match.by_default]

    def record() -> PairwiseComparison:
        comparison = report.compile_comparison(dataset.folder, judge, settings.vision, sides, matches)
        save(out / RESULTS, comparison)
        return comparison

    def match_ended() -> None:
        record()
        ended = sum(bool(each.match.error) or each.match.outcome != "unjudged" for each in contested)
        if sys.stderr.isatty():
            print(f"{ended} of {len(contested)}", end="\r", file=sys.stderr, flush=True)

    spec = _converters_spec(runtime) if contested else None
    try:
        record()
    except OSError as error:
        raise Refusal(f"{out} could not be written: {error}") from None
    if spec:
        for caution in report.cautions(judge.name, sides):
            _progress(caution)
        _progress(f"Judging {len(contested)} match(es) in both orders with {judge.name}, into {out}\n")
        converter = Converter(partial(runtime.sandboxes.start, spec), out, pictures=settings.vision)
        gateway = runtime.settings.gateway.model_copy(update={"models": {"judge": judge}})
        Tournament(gateway, settings, out, match_ended).play(contested, converter)
    return record()


def _converters_spec(runtime: Runtime) -> SandboxSpec:
    runtime.sandboxes.prepare()
    return own_spec(runtime.sandboxes, runtime.settings.limits, _progress)
