"""A site with a registered platform, and people who come from it with Django's test client."""

import pytest
from django.test import Client
from django.urls import reverse
from jwcrypto.jwk import JWK
from lti_tool.models import Key

from accounts.models import User
from tests.support.class_kit import signed_in
from tests.support.form_kit import browser, forms_in
from tests.support.lti_platform import Platform, private_key, query_of


@pytest.fixture
def platform(db):
    key = Key.objects.create_from_jwk(JWK.from_pem(private_key("tool").encode()))
    with Platform("http://testserver", key.public_key) as platform:
        platform.operator = signed_in(User.objects.create_user("operator", is_staff=True))
        form = platform.registration | {"is_active": "on"}
        assert platform.operator.post(reverse("lti:platforms"), form).status_code == 302
        yield platform


class Visitor:
    """They have followed a link, and hold the platform's signed answer."""

    def __init__(self, platform, name, role="student", client=None, **link):
        self.platform, self.client = platform, client or browser()
        sent_on = self.client.get(platform.login_url(name, role, **link))
        self.form = platform.launch_form(query_of(sent_on["Location"]))

    def deliver(self):
        """As a post from another site, which carries no cookie."""
        return Client(enforce_csrf_checks=True).post(reverse("lti:launch"), self.form)

    def arrive(self):
        answer = self.deliver()
        return (
            self.client.get(answer["Location"], follow=True)
            if answer.has_header("Location")
            else answer
        )


def launch(platform, name, role="student", **link):
    """The page that they land on. Its `client` is their browser."""
    return Visitor(platform, name, role, client=Client(), **link).arrive()


def user_on(page):
    assert page.status_code == 200
    return page.wsgi_request.user


def choose(platform, **choice):
    """A teacher's deep link, as the platform keeps it."""
    picker = Visitor(platform, "Ms Ito", "staff", choosing=True).deliver()
    ((address, hidden),) = forms_in(picker)
    ((back_to, answer),) = forms_in(browser().post(address, hidden | choice))
    assert back_to == f"{platform.url}/chosen"
    return platform.add_link(answer["JWT"])
