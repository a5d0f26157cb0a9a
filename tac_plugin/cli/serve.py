"""`tac-eval serve`."""

import json
import signal
import tempfile
from contextlib import ExitStack, closing
from pathlib import Path

from tac_plugin.stacks.hosting import HostedService, company_snapshot
from tac_plugin.stacks.registry import BUILT_IN_SERVICES


def serve(as_json: bool, seed: int) -> int:
    endings = {signal.SIGINT, signal.SIGTERM}
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        endings.add(signal.SIGHUP)
    # Blocked before any thread starts, so that they reach only the wait below.
    signal.pthread_sigmask(signal.SIG_BLOCK, endings)
    with tempfile.TemporaryDirectory() as sockets:
        starts = {each: company_snapshot(each, seed, Path(sockets)) for each in BUILT_IN_SERVICES.values()}
    with ExitStack() as running:
        hosted = [running.enter_context(closing(HostedService(each, None, start))) for each, start in starts.items()]
        urls = {each.name: each.server.url for each in hosted}
        print(json.dumps(urls) if as_json else "".join(map(_described, hosted)) + "Ctrl-C stops them.", flush=True)
        signal.sigwait(endings)
    return 0


def _described(hosted: HostedService) -> str:
    lines = filter(None, [hosted.server.url, hosted.client.login, hosted.client.api_login])
    return f"{hosted.name:<12}" + f"\n{'':<12}".join(lines) + "\n"
