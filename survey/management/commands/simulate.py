from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError
from django.urls import reverse

from accounts.models import User
from survey.analysis.power import participants_needed
from survey.analysis.simulation import MAX_EFFECT
from survey.demo.simulating import EFFECT, MAX_PARTICIPANTS, PARTICIPANTS, simulate
from survey.design import Design, Layout
from survey.editing.rules import unready
from survey.studies import study_file
from survey.studies.planning import advice
from tutor.for_studies import site_url
from tutor.lib.saved_files import BadFile
from tutor.management import base

MAX_SEED = 2**31 - 1


class Command(base.Command):
    help = (
        "Make a closed study of simulated participants, or estimate how many real ones an effect "
        "needs."
    )
    needs_database = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add(
            "--participants",
            type=int,
            default=PARTICIPANTS,
            help=f"Up to {MAX_PARTICIPANTS} (default {PARTICIPANTS}).",
        )
        add("--layout", choices=["within", "between"], help="The default is within.")
        add(
            "--design",
            type=Path,
            metavar="FILE",
            help="A study file, whose arms, tasks and questions take the place of the paper's.",
        )
        add(
            "--effect",
            type=float,
            default=EFFECT,
            help=f"The true primary contrast, in rating points (default {EFFECT}).",
        )
        add("--seed", type=int, default=0, help="The same seed gives the same answers.")
        add(
            "--owner",
            metavar="NAME",
            help="A researcher's username. With none, every researcher sees the study.",
        )
        add(
            "--plan",
            action="store_true",
            help="Make no study. Say how many participants the effect needs.",
        )
        add("--sd", type=float, help="With --plan: the standard deviation that a pilot found.")

    def handle(self, *args: Any, **options: Any) -> None:
        if options["plan"] and options["design"]:
            raise CommandError("--plan is for the paper's three arms, so it takes no --design.")
        layout: Any = options["layout"] or "within"
        if options["plan"]:
            self._plan(options["effect"], layout, options["sd"])
            return
        _check(options, "participants", 1, MAX_PARTICIPANTS)
        _check(options, "effect", -MAX_EFFECT, MAX_EFFECT)
        _check(options, "seed", 0, MAX_SEED)
        settings = {name: options[name] for name in ("participants", "effect", "seed")}
        design = _design(options["design"], options["layout"]) if options["design"] else None
        study = simulate(
            **settings, layout=layout, design=design, owner=_researcher(options["owner"])
        )
        link = site_url() + reverse("survey:results", args=[study.name])
        text = (
            f"Made the simulated study {study.name}. With the site running, sign in as a "
            f"researcher and open:\n{link}"
        )
        self.emit({"study": study.name}, text)

    def _plan(self, effect: float, layout: str, sd: float | None) -> None:
        try:
            plan = participants_needed(effect, layout, sd=sd)
        except ValueError as error:
            raise CommandError(str(error)) from None
        self.emit(plan, advice(plan))


def _design(path: Path, layout: Layout | None) -> Design:
    try:
        design = study_file.read(path.read_bytes()).design
    except OSError as error:
        raise CommandError(f"{path} cannot be read: {error.strerror}.") from None
    except BadFile as error:
        raise CommandError(f"{path}: {error}") from None
    design.layout = layout or design.layout
    if faults := list(unready(design)):
        raise CommandError(f"{path}: {' '.join(map(str, faults))}")
    return design


def _check(options: dict[str, Any], name: str, low: float, high: float) -> None:
    if not low <= options[name] <= high:
        raise CommandError(f"--{name} must be between {low} and {high}.")


def _researcher(username: str | None) -> User | None:
    if username is None:
        return None
    if user := User.objects.filter(username=username.lower(), is_researcher=True).first():
        return user
    raise CommandError(
        f"There is no researcher called {username}. The command `researcher {username}` makes one."
    )
