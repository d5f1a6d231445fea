"""Forms as a browser sends them, with their hidden fields."""

from copy import deepcopy
from html.parser import HTMLParser

from django.test import Client


class _Forms(HTMLParser):
    def __init__(self):
        super().__init__()
        self.found, self.hidden = [], {}

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if tag == "form":
            self.hidden = {}
            if given.get("method") == "post":
                self.found.append((given.get("action"), self.hidden))
        elif tag == "input" and given.get("type") == "hidden":
            self.hidden[given.get("name")] = given.get("value") or ""


def forms_in(response):
    """The address and the hidden fields of each form that posts."""
    parser = _Forms()
    parser.feed(response.getvalue().decode(errors="replace"))
    return [(action or response.request["PATH_INFO"], hidden) for action, hidden in parser.found]


def filled_in(client, page, action=None, **values):
    return (
        next(hidden for to, hidden in forms_in(client.get(page)) if to == (action or page)) | values
    )


def browser(user=None):
    client = Client(enforce_csrf_checks=True)
    if user:
        client.force_login(user)
    return client


def twin(client):
    """The same browser, for a request whose answer never arrives."""
    other = browser()
    other.cookies = deepcopy(client.cookies)
    return other
