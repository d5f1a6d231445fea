import logging
from functools import cache
from typing import NamedTuple

from django.db import models

from tutor.language import proofreading
from tutor.language import scorer as calibrated
from tutor.language.scorer.terms import ScorerError

log = logging.getLogger(__name__)


@cache
def scorer_in_use() -> str:
    """The calibrated scorer's version. Empty if it is off or unreadable."""
    try:
        return calibrated.load().version if calibrated.is_on() else ""
    except ScorerError as error:
        log.error("There will be no language profiles. %s", str(error))
        return ""


def scorer_for(setup: "Setup | None") -> str:
    """A study's own scorer, or none at all: profiles from two fits must never be mixed."""
    return scorer_in_use() if setup is None or setup.scorer == scorer_in_use() else ""


def detector_runs() -> bool:
    """It lives in the scorer's process. Without it, the rules find the language errors."""
    return proofreading.is_on() and bool(scorer_in_use())


def detector_in_use() -> str:
    return proofreading.version_in_use() if detector_runs() else proofreading.BASIC


class StudyModel(NamedTuple):
    model: str
    provider: str
    small_model: bool | None


class Setup(models.Model):
    """How the tutor runs in a study. Only `moved_to` ever changes.

    A version of a study has one. An arm that is more than a bare condition has its own as well.
    """

    # Of an arm's own: its version's setup, and the arm's name.
    base = models.ForeignKey("self", models.CASCADE, related_name="arms", null=True, blank=True)
    arm = models.CharField(max_length=40, blank=True, default="", db_default="")
    steps_off = models.JSONField(default=list, blank=True, db_default=[])
    # A name in TUTOR_ENDPOINTS; empty for the server's main one.
    endpoint = models.CharField(max_length=40, blank=True, default="", db_default="")
    model = models.TextField()
    provider = models.TextField(blank=True)  # see tutor.turns.model.provider_of
    # The texts themselves, so that an upgrade cannot change a running study.
    prompts = models.JSONField()
    prompt_version = models.CharField(max_length=64)
    # Its version.
    scorer = models.CharField(max_length=64, blank=True, default=scorer_in_use, db_default="")
    # The rest of the pipeline that it ran on. All are empty in a setup from before they were
    # recorded.
    # The error detector's version.
    detector = models.TextField(blank=True, default="", db_default="")
    code_version = models.CharField(max_length=64, blank=True, default="", db_default="")
    small_model = models.BooleanField(null=True, blank=True)
    model_options = models.TextField(blank=True, default="", db_default="")
    # The StudyModel that those under way were moved to.
    moved_to = models.JSONField(null=True, blank=True)
    even_wait = models.BooleanField(default=True)
    pace = models.JSONField(default=dict, blank=True, db_default={})  # a tutor.turns.waits.Pace
    # The features that are on: see tutor.drafts.features.
    desk = models.JSONField(default=list, blank=True)
    # The last step of help on a language note.
    show_fixes = models.BooleanField(default=True, db_default=True)

    def __str__(self) -> str:
        return f"{self.model} with prompts {self.prompt_version}"

    @property
    def answers_with(self) -> StudyModel:
        return (
            StudyModel(**self.moved_to)
            if self.moved_to
            else StudyModel(self.model, self.provider, self.small_model)
        )
