"""The larger system that the suite's agent and judges work in."""

import shlex
from collections.abc import Callable

from tac_plugin.sandbox import debian
from tac_plugin.sandbox.handle import Sandbox
from tac_plugin.sandbox.provider import SandboxProvider
from tac_plugin.sandbox.spec import SandboxSpec
from tac_plugin.schema.sandbox_limits import Limits

HOME = "/home/user"
PROMISED_ENV = {"HOME": HOME, "MPLBACKEND": "Agg"}
ENV = {**PROMISED_ENV, "PLAYWRIGHT_BROWSERS_PATH": "/opt/playwright"}

# Debian's Chromium goes where Playwright looks for builds of its own, and refuses to start as root without the flag.
OFFER_CHROMIUM = """
import os, re
from playwright.sync_api import Error, sync_playwright

with open("/etc/chromium.d/root", "w") as flags:
    flags.write('export CHROMIUM_FLAGS="$CHROMIUM_FLAGS --no-sandbox"\\n')
with sync_playwright() as playwright:
    places = [playwright.chromium.executable_path]
    try:
        playwright.chromium.launch()
    except Error as absent:
        places += re.findall(r"/opt/playwright/\\S+", str(absent))[:1]
for place in set(places):
    os.makedirs(os.path.dirname(place))
    os.symlink("/usr/bin/chromium", place)
"""


def own_spec(sandboxes: SandboxProvider, limits: Limits, progress: Callable[[str], None]) -> SandboxSpec:
    return SandboxSpec(system=briefcase_system(sandboxes, progress), workdir=HOME, env=ENV, limits=limits)


def briefcase_system(sandboxes: SandboxProvider, progress: Callable[[str], None]) -> str:
    """Built on first use, which takes minutes."""
    packages, lock = debian.package_list("briefcase"), debian.recipe("requirements.txt", "briefcase")

    def install(sandbox: Sandbox) -> None:
        progress("Building the briefcase system: TeX Live, FFmpeg and the rest (once; several minutes, about 3 GB)")
        debian.install_packages(sandbox, packages)
        debian.install_python_libraries(sandbox, "requirements.txt", "briefcase")

    def offer_chromium(sandbox: Sandbox) -> None:
        debian.require_success(sandbox, shlex.join(["python", "-c", OFFER_CHROMIUM]))

    installed = sandboxes.derive(SandboxSpec(network="packages"), repr((packages, lock)), install)
    return sandboxes.derive(SandboxSpec(system=installed, env=ENV), OFFER_CHROMIUM, offer_chromium)
