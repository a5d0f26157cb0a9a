"""Pages that GitLab has and this server lacks."""

from starlette.responses import Response

from tac_plugin.services.gitlab.model.rules import Unsupported
from tac_plugin.services.gitlab.pages.visit import IN_PROJECT, Page, Visit

OF_THE_SITE = (
    "admin|groups|help|snippets|import|oauth|profile",
    "dashboard/(?:todos|groups|snippets|milestones|activity|labels|projects/starred)",
    "explore/(?:groups|snippets|catalog|projects/(?:starred|trending|topics))",
    "users/(?:sign_up|password|confirmation|[^/]+/(?:activity|groups|contributed|starred|snippets|follow(?:ers|ing)))",
    "-/(?:ide|profile|user_settings|snippets|graphql-explorer|health|readiness|liveness|metrics)",
)
OF_A_PROJECT = (
    "ci|pipelines|pipeline_schedules|jobs|artifacts|runners|environments|feature_flags|clusters|terraform",
    "boards|snippets|activity|network|forks|starrers|find_file|hooks|pages|badges|import|usage_quotas",
    "packages|container_registry|terraform_module_registry|ml|security|value_stream_analytics",
    "incidents|alert_management|error_tracking|issues/service_desk",
    "settings/(?:ci_cd|integrations|access_tokens|merge_requests|packages_and_registries|operations)",
    r"merge_requests/[0-9]+(?:\.diff|\.patch|/pipelines|/conflicts)",
)


def unsupported(visit: Visit) -> Response:
    raise Unsupported(f"the page {visit.path}")


PAGES = [
    Page(rf"/(?:{'|'.join(OF_THE_SITE)})(?:/.*)?", unsupported),
    Page(rf"{IN_PROJECT}/(?:{'|'.join(OF_A_PROJECT)})(?:/.*)?", unsupported),
]
