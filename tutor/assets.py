"""Serving the stylesheets and scripts."""

from contextlib import closing
from io import BytesIO
from typing import Any

from django.http import HttpRequest, HttpResponse
from servestatic.middleware import ServeStaticMiddleware


class Assets(ServeStaticMiddleware):
    """Each file is a few kB, and is sent whole.

    ServeStatic starts a thread for every file that it streams, and logs an error if the browser leaves meanwhile.
    """

    @staticmethod
    async def aserve(static_file: Any, request: HttpRequest) -> Any:
        found = static_file.get_response(request.method, request.META)
        with closing(found.file or BytesIO()) as file:
            response = HttpResponse(file.read(), status=int(found.status))
        del response["Content-Type"]
        for name, value in found.headers:
            if value is not None:
                response[name] = value
        return response
