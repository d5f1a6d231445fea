import os

from django.core.asgi import get_asgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "tutor.project.settings")
pages = get_asgi_application()  # sets Django up, which the imports below need

from channels.auth import AuthMiddlewareStack  # noqa: E402
from channels.routing import ProtocolTypeRouter, URLRouter  # noqa: E402
from channels.security.websocket import WebsocketDenier  # noqa: E402
from django.urls import path, re_path  # noqa: E402

from tutor.consumers import ConversationConsumer  # noqa: E402
from tutor.limits.sizes import SmallBodies  # noqa: E402
from tutor.project.lifespan import lifespan  # noqa: E402
from tutor.project.outage import CloseSocketsInOutage  # noqa: E402
from tutor.project.security import SameOriginSockets  # noqa: E402

sockets = [
    path("ws/conversations/<uuid:id>/", ConversationConsumer.as_asgi()),
    re_path("", WebsocketDenier.as_asgi()),
]
application = ProtocolTypeRouter(
    {
        "http": SmallBodies(pages),
        "websocket": SameOriginSockets(CloseSocketsInOutage(AuthMiddlewareStack(URLRouter(sockets)))),
        "lifespan": lifespan,
    }
)
