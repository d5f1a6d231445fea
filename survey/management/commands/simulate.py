from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError
from django.db import transaction
from django.urls import reverse

from accounts.models import User
from survey.analysis.power import participants_needed
from survey.demo.cohort import CLASS_SIZE
from survey.demo.population import Population
from survey.demo.sample_size import size_for
from survey.demo.simulating import MAX_PARTICIPANTS, PARTICIPANTS, demonstration, simulate
from survey.design import Design
from survey.editing.rules import faults, unready
from survey.editing.template import PAPER, TEMPLATES
from survey.studies import study_file
from survey.studies.planning import advice
from survey.studies.rubrics import with_own_copies
from tutor.for_studies import site_url
from tutor.lib.saved_files import BadFile
from tutor.management import base

MAX_SEED = 2**31 - 1
Options = dict[str, Any]


class Command(base.Command):
    help = (
        "Make a closed study of simulated participants, or estimate how many real ones an effect "
        "needs."
    )
    needs_database = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("--template", choices=list(TEMPLATES), help=f"The default is {PAPER}.")
        add(
            "--participants",
            type=int,
            help=f"Up to {MAX_PARTICIPANTS} (default {PARTICIPANTS}, or the template's size).",
        )
        add("--layout", choices=["within", "between"], help="The default is the design's own.")
        add(
            "--classes",
            type=int,
            help=f"For a design in classes. The default is one for each {CLASS_SIZE} participants.",
        )
        add("--whole-classes", action="store_true", help="Assign each class to one arm.")
        add(
            "--design",
            type=Path,
            metavar="FILE",
            help="A study file, whose design takes the place of a template.",
        )
        add(
            "--effect",
            type=float,
            help=(
                "The true primary contrast, in the outcome's points. It can be 0. The default is a "
                "tenth of the scale, which is 0.4 for ratings."
            ),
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
        with transaction.atomic():  # a file's rubrics are kept only with its study
            owner = None if options["plan"] else _researcher(options["owner"])
            population = Population(_design(options, owner), options["effect"])
            if options["plan"]:
                self._plan(population, options)
                transaction.set_rollback(True)
            else:
                self._simulate(population, owner, options)

    def _simulate(self, population: Population, owner: User | None, options: Options) -> None:
        design = population.design
        if options["participants"] is None:
            options["participants"] = PARTICIPANTS if options["design"] else design.plan.size
        _check(options, "participants", 1, MAX_PARTICIPANTS)
        _check(options, "classes", 1, options["participants"])
        _check(options, "effect", -population.largest_effect, population.largest_effect)
        _check(options, "seed", 0, MAX_SEED)
        settings = {name: options[name] for name in ("participants", "classes", "effect", "seed")}
        study = simulate(**settings, design=design, owner=owner)
        link = site_url() + reverse("survey:results", args=[study.name])
        text = (
            f"Made the simulated study {study.name}. {population.in_words()}\nWith the site "
            f"running, sign in as a researcher and open:\n{link}"
        )
        self.emit({"study": study.name, "true_effect": population.true_effect()}, text)

    def _plan(self, population: Population, options: Options) -> None:
        if options["classes"] is not None:
            raise CommandError(f"--plan takes no --classes. It assumes classes of {CLASS_SIZE}.")
        try:
            if population.is_the_papers and not options["design"]:
                layout = population.design.layout
                plan = participants_needed(population.effect, layout, sd=options["sd"])
                self.emit(plan, advice(plan))
            else:
                self.emit(*size_for(population, options["sd"]))
        except ValueError as error:
            raise CommandError(str(error)) from None


def _design(options: Options, owner: User | None) -> Design:
    path, template = options["design"], options["template"] or PAPER
    if path and options["template"]:
        raise CommandError("Give --template or --design, but not both.")
    design = _read(path, owner) if path else demonstration(template, options["layout"])
    name = path or f"The template {template}"
    has_classes = options["whole_classes"] or options["classes"] is not None
    if has_classes and not design.assignment.in_classes:
        raise CommandError(f"{name} has no classes, so it takes no --classes or --whole-classes.")
    if design.waves and options["layout"] == "within":
        raise CommandError(f"{name} has waves, so its layout can only be between.")
    design.layout = options["layout"] or design.layout
    if options["whole_classes"]:
        design.assignment.unit, design.assignment.strata = "class", []
    if problems := faults(design) or list(unready(design)):
        raise CommandError(f"{name}: {' '.join(map(str, problems))}")
    return design


def _read(path: Path, owner: User | None) -> Design:
    try:
        file = study_file.read(path.read_bytes())
    except OSError as error:
        raise CommandError(f"{path} cannot be read: {error.strerror}.") from None
    except BadFile as error:
        raise CommandError(f"{path}: {error}") from None
    return with_own_copies(file.design, file.rubrics, owner)


def _check(options: Options, name: str, low: float, high: float) -> None:
    if options[name] is not None and not low <= options[name] <= high:
        raise CommandError(f"--{name} must be between {low} and {high}.")


def _researcher(username: str | None) -> User | None:
    if username is None:
        return None
    if user := User.objects.filter(username=username.lower(), is_researcher=True).first():
        return user
    raise CommandError(
        f"There is no researcher called {username}. The command `researcher {username}` makes one."
    )
