"""Serving the stylesheets and scripts, and compressing text."""

from contextlib import closing
from io import BytesIO
from typing import Any

from asgiref.sync import async_to_sync, iscoroutinefunction, sync_to_async
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.middleware.gzip import GZipMiddleware
from django.utils.decorators import sync_and_async_middleware
from servestatic.middleware import ServeStaticMiddleware

TEXT = ("text/", "application/json", "image/svg")


class CompressText(GZipMiddleware):
    """A size gives no secret away (BREACH): Django pads each response at random, and masks its CSRF
    token afresh.
    """

    def process_response(self, request: HttpRequest, response: Any) -> Any:
        is_text = response.get("Content-Type", "").startswith(TEXT)
        is_whole_text = is_text and response.status_code == 200
        return super().process_response(request, response) if is_whole_text else response


@sync_and_async_middleware
def assets(get_response: Any) -> Any:
    """ServeStatic is only async.

    Where the other middleware is not, only a request for a file changes threads.
    """
    if iscoroutinefunction(get_response):
        return Assets(get_response)
    serve = async_to_sync(Assets(sync_to_async(get_response)))
    return lambda request: (
        serve if request.path.startswith(settings.STATIC_URL) else get_response
    )(request)


class Assets(ServeStaticMiddleware):
    """Each file is a few kB, and is sent whole.

    ServeStatic starts a thread for every file that it streams, and logs an error if the browser
    leaves meanwhile.
    """

    @staticmethod
    async def aserve(static_file: Any, request: HttpRequest) -> Any:
        headers = dict(request.META)
        if etag := headers.get("HTTP_IF_NONE_MATCH"):
            headers["HTTP_IF_NONE_MATCH"] = etag.removeprefix("W/")  # compressing marked it as weak
        served = static_file.get_response(request.method, headers)
        with closing(served.file or BytesIO()) as file:
            response = HttpResponse(file.read(), status=int(served.status))
        del response["Content-Type"]
        for name, value in served.headers:
            if value is not None:
                response[name] = value
        return response
