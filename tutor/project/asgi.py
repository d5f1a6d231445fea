import os

import django

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "tutor.project.settings")
django.setup(set_prefix=False)  # the imports below need it

from channels.auth import AuthMiddlewareStack  # noqa: E402
from channels.routing import ProtocolTypeRouter, URLRouter  # noqa: E402
from channels.security.websocket import WebsocketDenier  # noqa: E402
from django.urls import path, re_path  # noqa: E402

from tutor.desk.consumers import ConversationConsumer  # noqa: E402
from tutor.project.lifespan import lifespan  # noqa: E402
from tutor.web.frequent import WithQuickWay  # noqa: E402
from tutor.web.outage import CloseSocketsInOutage  # noqa: E402
from tutor.web.security import SameOriginSockets  # noqa: E402
from tutor.web.sizes import SmallBodies  # noqa: E402

sockets = [
    path("ws/conversations/<uuid:id>/", ConversationConsumer.as_asgi()),
    re_path("", WebsocketDenier.as_asgi()),
]
application = ProtocolTypeRouter(
    {
        "http": SmallBodies(WithQuickWay()),
        "websocket": SameOriginSockets(
            CloseSocketsInOutage(AuthMiddlewareStack(URLRouter(sockets)))
        ),
        "lifespan": lifespan,
    }
)
