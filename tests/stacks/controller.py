"""A stack with upstream's port 2999 API, on free loopback ports. It resets late, and calls itself healthy meanwhile."""

import threading
import time
from contextlib import ExitStack, closing

from starlette.applications import Starlette
from starlette.responses import HTMLResponse, JSONResponse
from starlette.routing import Route

from tac_plugin.services.owncloud.service import OwnCloudService
from tac_plugin.services.rocketchat.service import RocketChatService
from tac_plugin.stacks.registry import BUILT_IN_SERVICES
from tac_plugin.util.background_server import BackgroundServer

from .vendor_like import GitLabLike, PlaneLike

KINDS = {"owncloud": OwnCloudService, "rocketchat": RocketChatService, "gitlab": GitLabLike, "plane": PlaneLike}


class Controller(ExitStack):
    def __init__(self):
        super().__init__()
        self.services = {name: kind() for name, kind in KINDS.items()}
        self.servers = {name: self.enter_context(BackgroundServer(self._fronted(name))) for name in KINDS}
        self.clients = {
            name: self.enter_context(closing(BUILT_IN_SERVICES[name].client(server.endpoint)))
            for name, server in self.servers.items()
        }
        self.clients["owncloud"].mkdir("Documents")
        self.clients["rocketchat"].add_user("ada_quill", "Ada Quill")
        self.clients["rocketchat"].add_channel("engineering", ["ada_quill"])
        self.images = {name: service.snapshot() for name, service in self.services.items()}
        self.asked = []
        self.down = set()
        """Services that answer 502 until they are reset."""
        self.unhealthy = set()
        self.before_reset = lambda name: time.sleep(0.5)
        """Runs in the background. If it returns False, the reset never happens."""
        routes = [
            Route("/api/reset-{name}", self._reset, methods=["POST"]),
            Route("/api/healthcheck/{name}", self._health),
        ]
        self.server = self.enter_context(BackgroundServer(Starlette(routes=routes)))
        self.host = "{}:{}".format(*self.server.endpoint.address)
        self.env = {f"{name.upper()}_PORT": str(server.endpoint.address[1]) for name, server in self.servers.items()}

    def restore(self, name):
        self.services[name].restore(self.images[name])
        self.down.discard(name)

    def _fronted(self, name):
        async def app(scope, receive, send):
            is_down = name in getattr(self, "down", ())
            await (HTMLResponse("Bad Gateway", 502) if is_down else self.services[name].app)(scope, receive, send)

        return app

    async def _reset(self, request):
        def reset_late():
            if self.before_reset(name) is not False:
                self.restore(name)

        self.asked.append(name := request.path_params["name"])
        threading.Thread(target=reset_late, daemon=True).start()
        return JSONResponse({"message": "begun"}, 202)

    async def _health(self, request):
        return JSONResponse({}, 400 if request.path_params["name"] in self.unhealthy else 200)
