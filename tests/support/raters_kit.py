"""A study with drafts to rate, and raters who use its pages."""

import re

from django.test import Client
from django.urls import reverse
from django.utils import timezone

from tests.support.designer import url
from tests.support.participant_kit import make_study, short_design
from tests.support.results_kit import changed, finisher
from tests.support.rubric_kit import table_of
from tests.support.site import PASSWORD
from tutor.models.rubric import store_rubric


def study_with_drafts(owner, people=4):
    """Each person has three final drafts, which say "Essay" and a number from 0."""
    study = make_study(short_design(), owner=owner)
    for _ in range(people):
        add_writer(study)
    return study


def add_writer(study, **values):
    number, person = 3 * study.participants.count(), finisher(study, **values)
    for offset, trial in enumerate(person.trials.all()):
        changed(trial, final_draft=f"Essay {number + offset}.", finished_at=timezone.now())
    return person


def start_rating(client, study, **rules):
    """With a rubric of three criteria from 1 to 4, unless the rules name another."""
    rules = {
        "rubric": store_rubric(study.owner, table_of()).key,
        "drafts": "all",
        "show_prompt": "on",
        "practice_drafts": 0,
        "double_percent": 100,
        "far_apart_percent": 25,
    } | rules
    sent = {f"raters.{name}": value for name, value in rules.items()}
    return client.post(url("raters", study), sent, follow=True).text


def invitation(client, study):
    page = client.post(url("invite_rater", study), follow=True).text
    return re.findall(r"/rating/invitation/\w+/", page)[-1]


class RaterAtWork:
    def __init__(self, researchers_client, study, username):
        self.http = Client()
        account = {"username": username, "password1": PASSWORD}
        home = self.http.post(invitation(researchers_client, study), account, follow=True)
        self.rater = home.context["roles"][0][0]
        self.path, self.pages = reverse("survey:rate", args=[self.rater.id]), [home.text]

    def look(self, **query):
        """The number of the essay that they get, or None."""
        return self._see(self.http.get(self.path, query))

    def give(self, *scores, **more):
        levels = {f"criterion{number}": score for number, score in enumerate(scores, 1)}
        return self._see(
            self.http.post(self.path, {"text": self.token, **levels, **more}, follow=True)
        )

    def rate_all(self, scores_of):
        seen, essay = [], self.look()
        while essay is not None:
            seen.append(essay)
            essay = self.give(*scores_of(essay))
        return seen

    def _see(self, response):
        self.page = response.text
        self.pages.append(self.page)
        if token := re.search(r'name="text" value="(\w+)"', self.page):
            self.token = token[1]
            return int(re.search(r"Essay (\d+)\.", self.page)[1])
        return None
