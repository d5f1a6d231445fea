"""A study is driven at random through its pages, beside a ledger of what each person answered and
was asked.
"""

import io
import json
import random
import re
from collections import Counter
from statistics import mean

import pytest
from django.core.management import call_command

from survey.models import Participant
from survey.studies.versions import create_study
from tests.support.arms_kit import ablation
from tests.support.designer import design_of, edit, move
from tests.support.participant_kit import Person
from tests.support.study_kit import Export, dashboard, link, signed_in, start  # noqa: F401
from tests.support.waves_kit import clock_fixture, course, wave  # noqa: F401

pytestmark = [
    pytest.mark.django_db,
    pytest.mark.usefixtures("signed_in"),
    pytest.mark.sqlite_is_enough,
]
WHILE_OPEN = {
    "join": 3,
    "work": 8,
    "redesign": 3,
    "change_the_plan": 1,
    "change_an_arm": 1,
    "withdraw": 1,
}
ONCE_CLOSED = {"work": 7, "try_to_join": 1, "withdraw": 1}


class Subject(Person):
    def __init__(self, study, questions):
        super().__init__(link(study))
        self.go_to(("tutor", "alone"))
        self.row = Participant.objects.get(pk=self.token.partition(":")[0])
        arms = self.row.trials.exclude(condition="").values_list("condition", flat=True)
        self.tutors = list(dict.fromkeys(arms))
        self.questions = questions
        self.ledger = {}  # (wave, question, tutor): the number of the option
        self.tests = {}  # wave: the text that they wrote in time

    @property
    def wave(self):
        return self.step.partition("@")[2]

    @property
    def has_finished(self):
        return "You have finished, and all" in self.page

    def tick(self, chance, share):
        """Answers that share of the page's questions, whether or not they have
        an answer already.
        """
        names = dict.fromkeys(re.findall(r'type="radio" name="answer(\d+)"', self.page))
        ticked = {int(name): chance.randint(1, 4) for name in names if chance.random() < share}
        for number, option in ticked.items():
            if self.step.startswith("rating"):
                position = int(self.step.partition("@")[0][-1])
                self.ledger[self.wave, f"R{number}", self.tutors[position - 1]] = option
            else:
                self.ledger[self.wave, self.questions[number - 1].id, ""] = option
        return {f"answer{number}": option for number, option in ticked.items()}


class Run:
    def __init__(self, client, study, seed, folder):
        self.client, self.study, self.chance, self.folder = (
            client,
            study,
            random.Random(seed),
            folder,
        )
        self.opened = design_of(study)
        self.published, self.people = self.opened.questions, []
        # The ledgers at closing, and the results since the last withdrawal.
        self.sample = self.fixed = None

    def go(self, counts):
        """From a shuffled deck, so that no seed leaves an action out."""
        for name in self.chance.sample(list(counts), sum(counts.values()), counts=counts.values()):
            getattr(self, name)()
            self.check()

    def join(self):
        self.people.append(Subject(self.study, self.published))

    def try_to_join(self):
        assert "closed to new people" in Person(link(self.study)).page

    def work(self):
        if not (under_way := [person for person in self.people if person.step != "debrief"]):
            return
        self.take_steps(self.chance.choice(under_way), self.chance.choice([1, 3, 6, 7]))

    def take_steps(self, person, count):
        person.get()
        for _ in range(count):
            if person.step.startswith(("tutor", "alone")):
                person.do_step()
            elif person.step.startswith("test"):
                person.tests[person.wave] = f"Text {self.chance.random()}"
                person.go_on(text=person.tests[person.wave])
            elif person.step != "debrief":
                person.go_on(**person.tick(self.chance, 1))
        person.autosave(**person.tick(self.chance, 0.5))
        if person.step != "debrief":
            pages = "".join(person.seen) + person.request("get", "/my-data/download/").text
            assert not [arm for arm in self.opened.arms if arm.name in pages]

    def redesign(self):
        design, pick = design_of(self.study), self.chance.choice
        old = pick([question for question in design.questions if question.kind == "scored"])
        # So that no aspect is empty.
        new = {"comparison": "Which?", "statement": "It did.", "aspect": old.aspect}
        changes = {f"questions._new.{name}": value for name, value in new.items()}
        changes[f"questions.{old.id}.aspect"] = pick(design.aspects).key
        changes[f"questions.{old.id}.sub_dimension"] = pick(["", "One", "Two"])
        assert not edit(self.client, self.study, "questions", changes)
        if self.chance.random() < 0.8:
            move(self.client, self.study, "publish")
            self.published = design_of(self.study).questions
            self.join()

    def change_the_plan(self):
        assert edit(
            self.client,
            self.study,
            "plan",
            {"plan.primary_outcome": [self.chance.choice(["R1", "R2"])]},
        )

    def change_an_arm(self):
        key = self.chance.choice(self.opened.tutors).key
        assert edit(self.client, self.study, "arms", {f"arms.{key}.desk": ["memory"]})
        assert design_of(self.study).arms == self.opened.arms

    def withdraw(self):
        person = self.people.pop(self.chance.randrange(len(self.people)))
        person.submit("/my-data/", sure="on")
        self.fixed = None

    def close(self):
        self.sample = self.counted()
        move(self.client, self.study, "close")
        self.check()

    def counted(self):
        if self.sample is not None:
            return {
                person: ledger for person, ledger in self.sample.items() if person in self.people
            }
        all_count = not self.opened.plan.exclusions.unfinished
        return {
            person: dict(person.ledger)
            for person in self.people
            if all_count or person.has_finished
        }

    def check(self):
        shown = dashboard(self.client, self.study)
        assert shown["n"] == len(self.counted())
        self.check_ratings(shown)
        if shown["preference"]:
            self.check_votes(shown["preference"]["aspects"])
        if self.sample is not None:
            del shown["late"]
            self.fixed = self.fixed or shown
            assert shown == self.fixed

    def check_ratings(self, shown):
        assert shown["primary"]["means"].keys() == {arm.name for arm in self.opened.tutors}
        for tutor, found in shown["primary"]["means"].items():
            given = [
                [value for (*_, its), value in each.items() if its == tutor]
                for each in self.counted().values()
            ]
            means = [mean(values) for values in given if values]
            assert (found["n"], found["value"]) == (
                len(means),
                pytest.approx(mean(means)) if means else None,
            )

    def expected_answers(self):
        return [
            (person.row.pseudonym, question.id, question.aspect, question.sub_dimension)
            for person, ledger in self.counted().items()
            for question in person.questions
            for _, answered, tutor in ledger
            if question.kind == "scored" and (answered, tutor) == (question.id, "")
        ]

    def check_votes(self, aspects):
        expected, found = Counter(), Counter()
        for _, question, aspect, part in self.expected_answers():
            expected.update([(aspect, ""), (aspect, question), *[(aspect, part)] * bool(part)])
        for key, aspect in aspects.items():
            for name, tally in {
                "": aspect,
                **aspect["questions"],
                **aspect["sub_dimensions"],
            }.items():
                found[key, name] += tally["votes"] + tally["ties"]
        assert found == expected

    def check_export(self):
        shown, export = dashboard(self.client, self.study), Export(self.client, self.study)
        self.export = export
        assert export.json("results.json") == {
            key: shown[key] for key in shown.keys() - {"comments", "late"}
        }
        assigned = export.table("participants.csv").set_index("participant").arm
        assert all(assigned[each.row.pseudonym] == " > ".join(each.tutors) for each in self.people)
        rows = export.table("answers.csv").query("aspect != ''")[
            ["participant", "question", "aspect", "sub_dimension"]
        ]
        assert sorted(rows.itertuples(index=False, name=None)) == sorted(self.expected_answers())
        ratings = export.table("ratings_counted.csv").query("kind == 'rating'")
        assert {
            (row.participant, getattr(row, "wave", ""), row.question, row.condition): row.value
            for row in ratings.itertuples()
        } == {
            (person.row.pseudonym, wave_key, question, tutor): value
            for person, ledger in self.counted().items()
            for (wave_key, question, tutor), value in ledger.items()
            if tutor
        }
        everyone = len(export.table("ratings.csv")) + len(
            export.table("answers_everyone.csv")
        ) * bool(shown["preference"])
        assert everyone == sum(len(person.ledger) for person in self.people)
        if len(rows):
            (file := self.folder / "answers.csv").write_bytes(export.files["answers.csv"])
            call_command("analyze", str(file), "--json", stdout=(out := io.StringIO()))
            analysed = json.loads(out.getvalue())["aspects"]
            for key, aspect in (shown["preference"] or shown["statements"])["aspects"].items():
                assert all(
                    analysed[key][name] == aspect[name]
                    for name in ("participants", "questions", "sub_dimensions")
                )


class RunInWaves(Run):
    def __init__(self, clock, *others):
        super().__init__(*others)
        self.clock = clock

    def let_days_pass(self):
        self.clock.forward(days=self.chance.choice([2, 3]))

    def let_one_finish_and_one_miss_a_wave(self):
        """So that every seed has both."""
        self.join()
        self.join()
        for days, steps in [(2, 3), (12, 6)]:
            self.take_steps(self.people[-1], steps)
            self.clock.forward(days=days)
        self.check()

    def check_ratings(self, shown):
        """With waves the primary result comes from a model, so it is no plain mean."""
        assert shown["statements"]["answers"] == len(self.expected_answers())

    def check_export(self):
        super().check_export()
        drafts = self.export.table("drafts_possibly_identifying.csv").query("wave == 'after'")
        assert dict(zip(drafts.participant, drafts.final_draft, strict=True)) == {
            person.row.pseudonym: person.tests["after"] for person in self.people if person.tests
        }
        prompts = self.export.table("trials.csv")[["participant", "prompt_text"]]
        assert not prompts.duplicated().any()
        attendance = self.export.table("waves.csv")
        assert set(attendance.participant) == {person.row.pseudonym for person in self.people}
        missed = attendance.query("wave_state in ('missed', 'cancelled', 'waiting', 'due')")
        worked = {(each.row.pseudonym, key[0]) for each in self.people for key in each.ledger}
        assert not worked & set(zip(missed.participant, missed.wave, strict=True))


def test_a_study_in_waves_keeps_its_promises_while_the_weeks_pass(
    client, researcher, tmp_path, clock, settings
):
    settings.SESSION_COOKIE_AGE = 10**9
    client.force_login(researcher)
    design = course(
        [
            wave("before", ["test"], minutes=20),
            wave("practice", ["analytical"], tutor=True, open_days=4),
            wave("more", ["analytical"], tutor=True, after_days=1, open_days=6),
            wave("after", ["test"], open_days=20),
        ],
        ablation(),
    )
    design.plan.exclusions.unfinished = False
    study = create_study(design, researcher)
    move(client, study, "open")
    run = RunInWaves(clock, client, study, 4, tmp_path)
    run.join()
    run.go(WHILE_OPEN | {"join": 1, "redesign": 1, "work": 6, "let_days_pass": 3})
    run.let_one_finish_and_one_miss_a_wave()
    run.check_export()
    run.join()
    run.close()
    run.go(ONCE_CLOSED | {"work": 3, "withdraw": 0, "let_days_pass": 1})
    run.check_export()
    states = set(run.export.table("waves.csv").wave_state)
    assert {"finished", "missed", "cancelled"} <= states, states
    assert {key[0] for person in run.people for key in person.ledger} == {"practice", "more"}


@pytest.mark.parametrize(
    ("seed", "layout", "unfinished", "arms"),
    [
        (1, "within", True, None),
        (2, "within", False, ablation()),
        (3, "between", False, ablation()),
    ],
)
def test_a_study_keeps_its_promises_whatever_happens_in_it(
    client, researcher, tmp_path, seed, layout, unfinished, arms
):
    study = start(client, researcher, layout=layout, unfinished=unfinished, arms=arms)
    run = Run(client, study, seed, tmp_path)
    run.join()
    run.join()
    run.go(WHILE_OPEN)
    run.check_export()
    run.join()
    run.close()
    run.go(ONCE_CLOSED)
    run.check_export()
    # Or this seed tries too little.
    assert dashboard(client, study)["late"]["participants"] and run.expected_answers()
