"""Running an embedded service for one case."""

import json
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from tac_plugin.errors import EvidenceLacking, ServiceOutage
from tac_plugin.schema.records import FORMAT_VERSION
from tac_plugin.services.base import EmbeddedService, Snapshot
from tac_plugin.stacks.base import Service
from tac_plugin.util.files import write_atomically


@dataclass(frozen=True)
class ServiceKind:
    """Named by import path, so that a run loads only the services which it uses."""

    server: str
    client: str
    furnish: str


EMBEDDED = {
    "owncloud": ServiceKind(
        "tac_plugin.services.owncloud.service:OwnCloudService",
        "tac_plugin.services.owncloud.client:OwnCloud",
        "tac_plugin.company.drive:furnish_drive",
    ),
    "rocketchat": ServiceKind(
        "tac_plugin.services.rocketchat.service:RocketChatService",
        "tac_plugin.services.rocketchat.client:RocketChat",
        "tac_plugin.company.chat:furnish_chat",
    ),
    "gitlab": ServiceKind(
        "tac_plugin.services.gitlab.service:GitLabService",
        "tac_plugin.services.gitlab.client:GitLab",
        "tac_plugin.company.code_host:furnish_code_host",
    ),
    "plane": ServiceKind(
        "tac_plugin.services.plane.service:PlaneService",
        "tac_plugin.services.plane.client:Plane",
        "tac_plugin.company.tracker:furnish_tracker",
    ),
}


class HostedService(Service):
    """A new server on the socket `path` (or a loopback port), holding `start`, with a client for it."""

    has_snapshot = True

    def __init__(self, name: str, path: Path | None, start: Snapshot | None = None) -> None:
        from tac_plugin.util.background_server import BackgroundServer

        self.name = name
        self.service: EmbeddedService = resolve_name(EMBEDDED[name].server)()
        if path:
            self.service.keep_files_in(path.parent)
        if start:
            self.service.restore(start)
        self.server = BackgroundServer(self.service.app, path).__enter__()
        self.client = resolve_name(EMBEDDED[name].client)(self.server.endpoint)
        self.unsupported = self.server.unsupported

    def check_crashes(self) -> None:
        if self.server.crashes:
            raise ServiceOutage(f"{self.name} failed: {self.server.crashes[0]}")

    def contents(self) -> dict[str, str]:
        return self.service.contents()

    def save(self, case_folder: Path, blob_folder: Path) -> None:
        """Keep the state as evidence. File contents are stored once for the whole run."""
        snapshot = self.service.snapshot()
        for digest, content in snapshot.blobs.items():
            if not (blob_folder / digest).exists():
                write_atomically(blob_folder / digest, content)
        saved = {"format_version": FORMAT_VERSION, "state": snapshot.state, "blobs": sorted(snapshot.blobs)}
        write_atomically(case_folder / "services" / f"{self.name}.json", json.dumps(saved))

    def close(self) -> None:
        self.client.close()
        self.server.__exit__(None, None, None)
        self.service.close()


def load_snapshot(name: str, case_folder: Path, blob_folder: Path) -> Snapshot:
    """What `save` wrote."""
    try:
        saved = json.loads((case_folder / "services" / f"{name}.json").read_bytes())
        return Snapshot(saved["state"], {digest: (blob_folder / digest).read_bytes() for digest in saved["blobs"]})
    except (OSError, ValueError) as error:
        raise EvidenceLacking(f"the saved state of {name} cannot be read: {error}") from None


@lru_cache(maxsize=8)
def company_snapshot(name: str, seed: int, private_folder: Path) -> Snapshot:
    """The base company as the service `name` holds it, built once a seed."""
    from tac_plugin.company import Company

    furnish: Callable[[Company, Any], None] = resolve_name(EMBEDDED[name].furnish)
    hosted = HostedService(name, socket_path(private_folder))
    try:
        company = Company.generate(seed)
        hosted.service.pin_date(company.today)
        furnish(company, hosted.client)
        hosted.service.clear_notices()
        return hosted.service.snapshot()
    finally:
        hosted.close()


def socket_path(private_folder: Path) -> Path:
    return private_folder / f"{uuid.uuid4().hex[:12]}.sock"
