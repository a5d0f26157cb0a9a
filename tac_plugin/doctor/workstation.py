"""The sandbox, and the browser and the converters in it, each tried as a case would use it."""

import io
import shlex
from typing import NoReturn

from openpyxl import Workbook, load_workbook

from tac_plugin.agents.browser import Browser
from tac_plugin.doctor.choice import Choice
from tac_plugin.documents.recalculation import recalculate
from tac_plugin.errors import BadDeliverable, NotBuilt, Refusal, SandboxOutage
from tac_plugin.sandbox.engine import local_image
from tac_plugin.sandbox.handle import Sandbox
from tac_plugin.sandbox.spec import SandboxSpec


def stop_before_slow_work(announcement: str) -> NoReturn:
    """Replaces the `progress` function. Providers call that before they pull or build, so raising stops them."""
    raise NotBuilt(announcement)


def check_sandbox(choice: Choice) -> str:
    settings = choice.settings
    if settings.image and not local_image(settings.image):
        raise Refusal(f"The engine does not have the image. Pull it: docker pull {shlex.quote(settings.image)}")
    with _start(choice) as sandbox:
        if not (result := sandbox.run("true")).ok:
            fix = "Mend the image, or leave out --tac-image." if settings.image else _fix(choice)
            raise Refusal(f"bash does not run in it ({result.output.strip()}). {fix}")
        unheld = [name for name, limit in sandbox.caps.items() if limit is None]
    return f"{settings.sandbox} runs a command" + (f"; this host allows no cap on {', '.join(unheld)}" * bool(unheld))


def check_browser(choice: Choice) -> str:
    with _start(choice) as sandbox:
        browser = Browser(sandbox)
        try:
            page = browser.act("navigate", {"url": "data:text/html,<script>document.write(111 * 11)</script>"}).shown
        except SandboxOutage as outage:
            page = str(outage)
        finally:
            browser.close()
    if "1221" not in page:
        raise Refusal(f"{page}. {_fix(choice)}")
    return "Chromium shows a page in the sandbox"


def check_converters(choice: Choice) -> str:
    book, saved = Workbook(), io.BytesIO()
    book.worksheets[0]["A1"] = "=111*11"
    book.save(saved)
    try:
        converted = recalculate(choice.runtime.convert, "a workbook", saved.getvalue())
    except (SandboxOutage, BadDeliverable) as fault:
        raise Refusal(f"{fault}. {_fix(choice)}") from None
    if load_workbook(io.BytesIO(converted), data_only=True).worksheets[0]["A1"].value != 1221:
        raise Refusal(f"LibreOffice did not work out a formula. {_fix(choice)}")
    return "LibreOffice recalculates a workbook in the sandbox"


def setup_command(choice: Choice) -> str:
    options = ["--sandbox docker" * (choice.settings.sandbox == "docker"), *(s.setup_option for s in choice.suites)]
    return " ".join(["tac-eval setup", *filter(None, options)])


def _start(choice: Choice) -> Sandbox:
    return choice.runtime.sandboxes.start(SandboxSpec(system=choice.settings.image, limits=choice.settings.limits))


def _fix(choice: Choice) -> str:
    """The browser and the converters run in our own system, whichever image the agent has."""
    built = "the pytest-tac-* images" if choice.settings.sandbox == "docker" else "systems/ in the cache"
    return f"Raise tac_memory_mb or tac_processes, or remove {built} and run `{setup_command(choice)}`."
