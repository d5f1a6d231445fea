"""Serving the stylesheets and scripts, and compressing text."""

from contextlib import closing
from io import BytesIO
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.middleware.gzip import GZipMiddleware
from servestatic.middleware import ServeStaticMiddleware

TEXT = ("text/", "application/json", "image/svg")


class CompressText(GZipMiddleware):
    """A size gives no secret away (BREACH): Django pads each response at random, and masks its CSRF token afresh."""

    def process_response(self, request: HttpRequest, response: Any) -> Any:
        is_whole_text = response.status_code == 200 and response.get("Content-Type", "").startswith(TEXT)
        return super().process_response(request, response) if is_whole_text else response


class Assets(ServeStaticMiddleware):
    """Each file is a few kB, and is sent whole.

    ServeStatic starts a thread for every file that it streams, and logs an error if the browser leaves meanwhile.
    """

    @staticmethod
    async def aserve(static_file: Any, request: HttpRequest) -> Any:
        headers = dict(request.META)
        if etag := headers.get("HTTP_IF_NONE_MATCH"):
            headers["HTTP_IF_NONE_MATCH"] = etag.removeprefix("W/")  # compressing marked it as weak
        found = static_file.get_response(request.method, headers)
        with closing(found.file or BytesIO()) as file:
            response = HttpResponse(file.read(), status=int(found.status))
        del response["Content-Type"]
        for name, value in found.headers:
            if value is not None:
                response[name] = value
        return response
