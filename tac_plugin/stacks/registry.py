"""Our own services. A server is imported only when a case needs it."""

from tac_plugin.company import Company
from tac_plugin.company.chat import populate_chat
from tac_plugin.company.code_host import populate_code_host
from tac_plugin.company.tracker import populate_tracker
from tac_plugin.services.base import EmbeddedService
from tac_plugin.services.gitlab.client import GitLab
from tac_plugin.services.owncloud.client import OwnCloud
from tac_plugin.services.plane.client import Plane
from tac_plugin.services.rocketchat.client import RocketChat
from tac_plugin.stacks.definition import ServiceDefinition


def _owncloud_server() -> EmbeddedService:
    from tac_plugin.services.owncloud.service import OwnCloudService

    return OwnCloudService()


def _rocketchat_server() -> EmbeddedService:
    from tac_plugin.services.rocketchat.service import RocketChatService

    return RocketChatService()


def _gitlab_server() -> EmbeddedService:
    from tac_plugin.services.gitlab.service import GitLabService

    return GitLabService()


def _plane_server() -> EmbeddedService:
    from tac_plugin.services.plane.service import PlaneService

    return PlaneService()


def _populate_drive(company: Company, drive: OwnCloud) -> None:
    from tac_plugin.company.drive import populate_drive  # it loads the document libraries

    populate_drive(company, drive)


BUILT_IN_SERVICES = {
    service.name: service
    for service in (
        ServiceDefinition(OwnCloud, _owncloud_server, _populate_drive, "The shared drive, with the company's files."),
        ServiceDefinition(RocketChat, _rocketchat_server, populate_chat, "The chat, with staff, channels and history."),
        ServiceDefinition(GitLab, _gitlab_server, populate_code_host, "The code host, with accounts and projects."),
        ServiceDefinition(Plane, _plane_server, populate_tracker, "The project tracker, with members and projects."),
    )
}
