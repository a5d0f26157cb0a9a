"""Upstream grades in the agent's own shell, so its graders find the programs that the agent put on its PATH."""

import re
from itertools import takewhile

from tac_plugin.sandbox.handle import Sandbox

SECONDS = 20
_ASK = r'. ~/.bashrc; printf "\nprofile-path=%s\nprofile-java=%s\n" "$PATH" "$JAVA_HOME"'


def profile_env(sandbox: Sandbox) -> dict[str, str]:
    """What the shell's start-up files add. Files that fail or hang add nothing."""
    output = sandbox.run(["bash", "-lic", _ASK], timeout=SECONDS).output
    if not (found := re.search(r"^profile-path=(.*)\nprofile-java=(.*)$", output.replace("\0", ""), re.MULTILINE)):
        return {}
    # Debian's /etc/profile discards the image's PATH, so that is kept apart.
    given, profiled = sandbox.env["PATH"].split(":"), [folder for folder in found[1].split(":") if folder]
    ahead = takewhile(lambda folder: folder not in given, profiled)
    env = {"PATH": ":".join(dict.fromkeys([*ahead, *given, *profiled]))}
    return env | {"JAVA_HOME": found[2]} if found[2] else env
