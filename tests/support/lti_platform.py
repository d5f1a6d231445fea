"""A learning platform on loopback, around the LTI 1.3 code of Open edX (`lti-consumer-xblock`).

That code writes and signs each launch, and checks the tutor's login, its requests for a token and
its deep links. Only the routes and the gradebook's storage are ours. It is AGPL: for tests only.
"""

import json
import sys
import threading
from functools import cache
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec, module_from_spec
from urllib.parse import parse_qsl, urlsplit
from uuid import uuid4

from django.test import override_settings
from jwcrypto.jwk import JWK

# The package's `__init__` imports all of XBlock, which is not installed and which LTI 1.3 does not
# need. `make install` says how the package is installed.
sys.modules.setdefault("lti_consumer", module_from_spec(find_spec("lti_consumer")))

from lti_consumer.data import Lti1p3LaunchData  # noqa: E402
from lti_consumer.lti_1p3.consumer import LtiAdvantageConsumer  # noqa: E402

SCOPE = "https://purl.imsglobal.org/spec/lti-ags/scope/"
CLIENT_ID, DEPLOYMENT_ID = "the-tutor", "1"


@cache
def private_key(name):
    return JWK.generate(kty="RSA", size=2048).export_to_pem(True, None).decode()


class Platform:
    def __init__(self, tool_url, tool_key=None):
        """Without `tool_key`, it fetches the tutor's keyset."""
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.platform = self
        # To a browser this is another site than 127.0.0.1.
        self.url = f"http://localhost:{self._server.server_port}"
        self.tool_url, self.tool_key = tool_url, tool_key
        self.links, self.columns, self.scores = [], [], []
        self.may_make_columns, self.gradebook_status = False, 200
        self._visits = {}
        self.consumer = cache(self._consumer)  # loading a key is slow

    def __enter__(self):
        self._settings = override_settings(PLATFORM_NAME="Open edX", OPENEDX_TELEMETRY=[])
        self._settings.enable()
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
        self._settings.disable()

    @property
    def registration(self):
        """What an operator types."""
        urls = {f"{name}_url": f"{self.url}/{name}" for name in ("auth", "token", "keyset")}
        ids = {"issuer": self.url, "client_id": CLIENT_ID, "deployment_ids": DEPLOYMENT_ID}
        return {"name": "Open edX", **ids, **urls}

    def _consumer(self):
        launch_url = f"{self.tool_url}/lti/launch/"
        consumer = LtiAdvantageConsumer(
            iss=self.url,
            lti_oidc_url=f"{self.tool_url}/lti/login/",
            lti_launch_url=launch_url,
            client_id=CLIENT_ID,
            deployment_id=DEPLOYMENT_ID,
            rsa_key=private_key("platform"),
            rsa_key_id="platform-key",
            redirect_uris=[launch_url],
            tool_key=self.tool_key,
            tool_keyset_url=None if self.tool_key else f"{self.tool_url}/lti/keys/",
        )
        consumer.enable_deep_linking(f"{self.tool_url}/lti/choose/", f"{self.url}/chosen")
        return consumer

    def login_url(self, name, role="student", link=None, course="7b", choosing=False):
        """Where a click sends this person. `link` is one of `links`."""
        visit = Lti1p3LaunchData(
            user_id=f"id-of-{name}",
            user_role=role,
            name=name,
            email="same@example.org",
            config_id="tool",
            resource_link_id=uuid4().hex,
            context_id=course,
            message_type="LtiDeepLinkingRequest" if choosing else "LtiResourceLinkRequest",
        )
        url = self.consumer().prepare_preflight_url(visit)
        self._visits[query_of(url)["lti_message_hint"]] = visit, link or {}
        return url

    def launch_form(self, asked):
        """The answer to the tutor's authentication request."""
        visit, link = self._visits[asked["lti_message_hint"]]
        consumer = self.consumer()
        consumer.set_user_data(visit.user_id, visit.user_role, visit.name, visit.email)
        consumer.set_resource_link_claim(visit.resource_link_id)
        consumer.set_context_claim(visit.context_id, context_title=f"English {visit.context_id}")
        consumer.set_custom_parameters(link.get("custom", {}))
        consumer.enable_ags(f"{self.url}/columns", link.get("column"), self.may_make_columns)
        return consumer.generate_launch_request(asked)

    def add_link(self, token):
        (link,) = self.consumer().check_and_decode_deep_linking_token(token)
        if "lineItem" in link:
            link["column"] = self.add_column(link["lineItem"])["id"]
        self.links.append(link)
        return link

    def add_column(self, column):
        self.columns.append(column | {"id": f"{self.url}/columns/{len(self.columns)}"})
        return self.columns[-1]

    def course_page(self, login_url):
        """The address of a page that shows the tutor in a frame."""
        self.framed = login_url
        return f"{self.url}/course"


def query_of(url):
    return dict(parse_qsl(urlsplit(url).query))


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        platform, path = self.server.platform, urlsplit(self.path).path
        if path == "/keyset":
            self._answer(platform.consumer().get_public_keyset())
        elif path == "/course":
            frame = f'<iframe width="700" height="600" src="{escape(platform.framed)}"></iframe>'
            self._answer(frame)
        elif path == "/auth":
            asked = query_of(self.path)
            self._answer(_self_posting(asked["redirect_uri"], platform.launch_form(asked)))
        elif path != "/columns":
            self._answer({}, 404)
        elif self._may("lineitem", "lineitem.readonly"):
            self._answer(platform.columns)

    def do_POST(self):
        platform = self.server.platform
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        if self.path == "/token":
            try:
                self._answer(platform.consumer().access_token(dict(parse_qsl(body))))
            except Exception:  # it raises many kinds
                self._answer({"error": "invalid_client"}, 400)
        elif self.path == "/chosen":
            link = platform.add_link(dict(parse_qsl(body))["JWT"])
            self._answer(f"Added {escape(link['title'])}")
        elif self.path == "/columns":
            if self._may("lineitem"):
                self._answer(platform.add_column(json.loads(body)), 201)
        elif self._may("score"):
            if platform.gradebook_status == 200:
                column = platform.url + self.path.removesuffix("/scores")
                platform.scores.append(json.loads(body) | {"column": column})
            self._answer({}, platform.gradebook_status)

    def _may(self, *scopes):
        token = self.headers["Authorization"].removeprefix("Bearer ")
        may = self.server.platform.consumer().check_token(token, [SCOPE + each for each in scopes])
        if not may:
            self._answer({}, 403)
        return may

    def _answer(self, content, status=200):
        is_page = isinstance(content, str)
        self.send_response(status)
        self.send_header("Content-Type", "text/html" if is_page else "application/json")
        self.end_headers()
        self.wfile.write((content if is_page else json.dumps(content)).encode())

    def log_message(self, *_):
        pass


def _self_posting(url, form):
    fields = "".join(f'<input name="{name}" value="{escape(form[name])}">' for name in form)
    submit = "<script>document.forms[0].submit()</script>"
    return f'<form method="post" action="{escape(url)}">{fields}</form>{submit}'
