"""The vendors' Compose files as Compose itself reads them. Nothing is started."""

import json
import os
import re
import subprocess
from functools import cache
from pathlib import PurePosixPath

import pytest

from tac_plugin.sandbox.engine import OWNER_LABEL
from tac_plugin.stacks.compose.compose_file import compose_files
from tac_plugin.stacks.registry import BUILT_IN_SERVICES
from tac_plugin.suites.official.company_data import DUMP_SHA256, DUMP_URL
from tac_plugin.util.endpoint import COMPANY_HOST

pytestmark = [pytest.mark.docker, pytest.mark.usefixtures("engine")]
every_file = pytest.mark.parametrize("name", BUILT_IN_SERVICES)
COMPOSE_FILES = compose_files("vendor")


@cache
def config(name, **variables):
    env = {key: value for key, value in os.environ.items() if not key.startswith("TAC_IMAGE_")}
    env |= {"TAC_OWNER": "host/1", "TAC_NETWORK": "inside", **variables}
    command = ["docker", "compose", "--file", COMPOSE_FILES[name].path, "config", "--format", "json"]
    finished = subprocess.run(command, env=env, capture_output=True, text=True)
    assert (finished.returncode, finished.stderr) == (0, "")
    return json.loads(finished.stdout)


@every_file
def test_nothing_reaches_the_host(name):
    project = config(name)
    assert [(each["name"], each["external"]) for each in project["networks"].values()] == [("inside", True)]
    for service in project["services"].values():
        assert not service.keys() & {"ports", "container_name", "privileged", "cap_add", "pid", "restart", "build"}
        assert service.get("network_mode", "service:").startswith("service:")
        assert all(mount["type"] == "volume" and mount["source"] for mount in service.get("volumes", ()))
        assert all(re.fullmatch(rf"{COMPANY_HOST}[=:]127\.0\.0\.1", host) for host in service.get("extra_hosts", ()))
    assert not any("driver_opts" in volume or "external" in volume for volume in project["volumes"].values())


@every_file
def test_every_container_and_volume_names_its_owner(name):
    parts = [*config(name)["services"].values(), *config(name)["volumes"].values()]
    assert {part["labels"][OWNER_LABEL] for part in parts} == {"host/1"}


@every_file
def test_every_image_is_tagged_and_can_be_replaced(name):
    for service in config(name)["services"].values():
        assert re.fullmatch(r"[\w./-]+:(RELEASE\.)?\d[\w.-]+", service["image"])
    others = {f"TAC_IMAGE_{role.upper()}": f"other/{role}:1" for role in COMPOSE_FILES[name].images}
    assert {service["image"] for service in config(name, **others)["services"].values()} == set(others.values())


def test_no_name_or_role_is_used_twice():
    names, roles = [], [role for file in COMPOSE_FILES.values() for role in file.images]
    for file in BUILT_IN_SERVICES:
        for name, service in config(file)["services"].items():
            names += [name, *(service.get("networks", {}).get("default") or {}).get("aliases", ())]
    assert sorted(names) == sorted(set(names))
    assert sorted(roles) == sorted(set(roles))
    assert {"web", "admin", "space", "api", "plane-minio"} <= set(names), "Plane's nginx calls these"


@every_file
def test_the_front_server_is_checked_and_answers_at_upstreams_port(name):
    services, ports = config(name)["services"], COMPOSE_FILES[name].ports
    assert services[name]["healthcheck"]["test"]
    assert ports[BUILT_IN_SERVICES[name].client.port].startswith(f"{name}:")
    assert {target.partition(":")[0] for target in ports.values()} <= services.keys()


@pytest.mark.parametrize("name", ["rocketchat", "plane"])
def test_the_front_server_starts_after_its_data_is_restored(name):
    def awaited(service):
        needs = services[service].get("depends_on", {})
        return {(other, how["condition"]) for other, how in needs.items()}.union(*map(awaited, needs))

    services = config(name)["services"]
    assert COMPOSE_FILES[name].inputs
    for data in COMPOSE_FILES[name].inputs:
        assert (data.service, "service_completed_successfully") in awaited(name)
        assert data.name == PurePosixPath(data.url).name == PurePosixPath(data.path).name


def test_both_kinds_of_chat_start_from_the_same_dump():
    assert [(data.url, data.sha256) for data in COMPOSE_FILES["rocketchat"].inputs] == [(DUMP_URL, DUMP_SHA256)]
