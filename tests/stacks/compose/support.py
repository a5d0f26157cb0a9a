"""Cases whose briefs are scripts, and Compose files that stand in for the shipped ones."""

import json

from tac_plugin.stacks.compose.compose_file import FOLDER
from tests.support.project import CONFTEST, OBEDIENT, SOLVE, Project, answer_case

COMPOSE = ["--tac-services=compose", "--tac-sandbox=local"]
SCRIPTED = [*COMPOSE, *OBEDIENT]
DAV = "curl -sf -u theagentcompany:theagentcompany http://the-agent-company.com:8092/remote.php/webdav"
LABELS = {"pytest-tac.owner": "${TAC_OWNER}"}

OWN_FILES = """
from pathlib import Path
from tac_plugin.stacks.compose import compose_file
compose_file.FOLDER = Path(__file__).with_name("compose")
"""


def drive_case(name, script=SOLVE):
    return {f"test_{name}.py": answer_case(name, script, fixtures="owncloud")}


def compose_text(services, ports, inputs=(), volumes=()):
    """As JSON, which is YAML. `$` must be doubled in all that is not meant for Compose."""
    document = {
        "x-tac": {"ports": ports, "memory_mb": 100, "inputs": inputs},
        "services": {
            name: {"image": "${TAC_IMAGE_EMBEDDED:-unbuilt}", "labels": LABELS, **service}
            for name, service in services.items()
        },
        "volumes": {name: {"labels": LABELS} for name in volumes},
        "networks": {"default": {"external": True, "name": "${TAC_NETWORK}"}},
    }
    return json.dumps(document)


def project_with_compose_files(folder, files):
    """`files` may hold compose/<kind>/<service>.yaml. No vendor's file is left, so no test can pull their images."""
    embedded = {f"compose/embedded/{file.name}": file.read_bytes() for file in (FOLDER / "embedded").iterdir()}
    return Project(folder, embedded | files, conftest=CONFTEST + OWN_FILES)
