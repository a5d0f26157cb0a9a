"""The engine, Compose, and the images that a run would have to pull."""

import re
import shutil

from tac_plugin.doctor.choice import Choice
from tac_plugin.errors import EngineOutage, Refusal
from tac_plugin.sandbox.engine import docker, require_engine
from tac_plugin.stacks.compose.compose_file import compose_files

GET_COMPOSE = "Install the Compose plugin of Docker, version 2 or later (the package docker-compose-plugin)."


def check_engine(choice: Choice) -> str:
    info = require_engine()
    if info.get("OSType") != "linux":
        raise Refusal(f"The engine runs {info.get('OSType')} containers. Switch it to Linux containers.")
    absent = len(absent_images(choice))
    return f"Docker {info['ServerVersion']}" + (f"; the run will pull {absent} image(s)" if absent else "")


def check_compose(choice: Choice) -> str:
    if not shutil.which("docker"):
        raise Refusal(f"`docker` is not on the PATH. {GET_COMPOSE}")
    try:
        version = docker("compose", "version", "--short", timeout=30).strip()
    except EngineOutage:
        raise Refusal(f"`docker compose` does not work. {GET_COMPOSE}") from None
    if re.match(r"v?[01]\.", version):
        raise Refusal(f"Compose {version} is too old. {GET_COMPOSE}")
    return f"Compose {version}"


def absent_images(choice: Choice) -> dict[str, bool]:
    """The published images that the run would pull. The value is True for a task's image, False for a server's."""
    settings = choice.settings
    vendors = compose_files("vendor") if settings.stack_images == "vendor" else {}
    servers = [file for name, file in vendors.items() if name in choice.services]
    wanted = {settings.images.get(role, image): False for server in servers for role, image in server.images.items()}
    wanted |= dict.fromkeys(choice.task_images, True)
    formats = "{{.Repository}} {{.Repository}}:{{.Tag}} {{.Repository}}@{{.Digest}}"
    present = set(docker("image", "ls", "--digests", "--format", formats).split())
    return {name: of_task for name, of_task in wanted.items() if name.removeprefix("docker.io/") not in present}
