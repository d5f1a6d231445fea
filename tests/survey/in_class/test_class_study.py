"""From the teacher's invitation to the export."""
# ruff: noqa: F811

from collections import Counter
from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from accounts.models import User
from survey.editing.template.course import course_design
from survey.models import Participant, Study
from survey.results.tidy import tables_of
from survey.studies.versions import delete_study
from tests.support.class_kit import Room, text_of
from tests.support.class_study_kit import (
    TUTORS,
    WAVES,
    Invited,
    bring,
    class_design,
    let_days_pass,
    open_for_classes,
)
from tests.support.designer import move, url
from tests.support.questionnaire_kit import feelings
from tests.support.revision_kit import FIRST, run, set_answers
from tests.support.site import PASSWORD
from tests.support.study_kit import Export, signed_in  # noqa: F401
from tests.support.waves_kit import clock_fixture  # noqa: F401
from tutor.classes.assignments.handing_in import collect_exams
from tutor.models import Conversation, Setup, Turn
from tutor.operating import retention

pytestmark = [pytest.mark.django_db, pytest.mark.sqlite_is_enough]


@pytest.fixture
def room():
    return Room()


def everything_in(export):
    """The workbook holds the same tables as the CSV files."""
    return " ".join(
        export.text(name) for name in export.files if not name.endswith((".xlsx", ".sav"))
    )


def drafts_in(study):
    """As the results and the export read them."""
    trials = tables_of(study).trials
    return trials[trials.final_draft != ""]


def chat(work, message, draft=FIRST):
    turn = run(work.send(draft=draft, message=message).json()["id"])
    assert turn.status == "done"
    return turn


@pytest.mark.django_db(transaction=True)
def test_class_work_that_nobody_consented_to_never_enters_an_export(signed_in, researcher, room):
    design = class_design(TUTORS)
    design.tasks.append(design.tasks[0].model_copy(update={"key": "second"}))
    study = open_for_classes(signed_in, researcher, design)
    names = ("Agreed", "Declined", "Silent", "Withdrew", "Late")
    pupils = {name: Invited(room, name) for name in names}
    first, second = bring(room, study)
    pupils["Agreed"].agree(), pupils["Withdrew"].agree(), pupils["Declined"].decline()
    teachers_own = room.set_task()
    for name, pupil in pupils.items():
        work = pupil.at_work(first)
        chat(work, f"Why {name}-first-message?", f"{name}-first-draft")
        if name == "Late":
            pupil.agree()
        work.hand_in(f"{name}-first-text")
        pupil.hand_in(second, f"{name}-second-text")
    agreed = pupils["Agreed"]
    agreed.hand_in(teachers_own, "Agreed-ordinary-text")
    chat(agreed.at_work(first), "Why Agreed-afterwards?")
    pupils["Withdrew"].withdraw()

    export = Export(signed_in, study)
    transcripts = signed_in.get(url("transcripts", study)).text
    for shown in (everything_in(export), transcripts):
        assert "Agreed-first-message" in shown and "Late-second-text" in shown
        for secret in (
            "Declined-",
            "Silent",
            "Withdrew-",
            "Late-first",
            "ordinary-text",
            "-afterwards",
        ):
            assert secret not in shown
        assert "ito’s class" not in shown
    drafts = export.table("drafts_possibly_identifying.csv").final_draft
    assert list(drafts) == ["Agreed-first-text", "Agreed-second-text", "Late-second-text"]
    assert set(export.table("participants.csv").cluster) == {room.in_study.pseudonym}
    lost = {"Declined": 1, "Too young": 0, "No answer": 1}
    invited = export.json("results.json")["analysis"]["stages"][0]
    assert invited == {"name": "Invited", "count": 5, "lost": lost}
    assert export.table("turns.csv").all_steps_ran.all()
    assert "5 pupils in one class: 3 consented, 1 declined and 1 did not answer" in export.text(
        "methods.txt"
    )


@pytest.mark.django_db(transaction=True)
def test_the_copy_has_the_notes_and_the_first_draft_and_outlives_the_coursework(
    signed_in, researcher, room, fake
):
    set_answers(fake)
    design = class_design(TUTORS, desk=["language_notes", "plan"])
    design.tasks[0].lock_first_draft = True
    study = open_for_classes(signed_in, researcher, design)
    [task] = bring(room, study)
    pupil = Invited(room).agree()
    work = pupil.at_work(task)
    assert "first draft by yourself" in work.send(draft="", message="Any ideas?").json()["error"]
    run(work.send().json()["id"])
    note = work.conversation.versions.get().notes.filter(kind="language").first()
    assert work.post(f"notes/{note.id}", action="done").status_code == 200
    work.hand_in("My final text.")
    assert pupil.answer_all() == ["rating", "questions"]
    assert "What the study was about" in text_of(pupil.client.get(pupil.url()))
    work.conversation.delete()

    export = Export(signed_in, study)

    drafts = export.table("drafts_possibly_identifying.csv")
    assert (drafts.first_draft[0], drafts.final_draft[0]) == (FIRST, "My final text.")
    assert list(export.table("note_actions.csv").action) == ["done"]
    assert list(export.table("participants.csv").finished) == [True]


def test_the_assignments_follow_the_waves_and_a_withdrawal_erases_only_the_copy(
    signed_in, researcher, room
):
    design = class_design(waves=WAVES, questionnaires=[feelings("start", "end")])
    del design.questionnaires[0].items[3:]
    study = open_for_classes(signed_in, researcher, design)
    pre, practice, post = tasks = bring(room, study)
    pupil = Invited(room).agree()
    days = [
        ((task.opens_at - pre.opens_at).days, (task.due_at - pre.opens_at).days) for task in tasks
    ]
    assert days == [(0, 7), (7, 14), (16, 23)]
    assert [task.exam_minutes for task in tasks] == [20, None, None]

    prompts = {pupil.hand_in(pre, "Before.").conversation.task}
    assert "You can start on" in pupil.home()
    let_days_pass(room, 8)
    prompts.add(pupil.hand_in(practice, "During.").conversation.task)
    pupil.answer_all()
    let_days_pass(room, 9)
    work = pupil.at_work(post)
    assert "without the tutor’s help" in work.send(message="Help?").json()["error"]
    assert pupil.answer_all() == []
    work.hand_in("After.")
    assert pupil.answer_all("4") == ["questionnaire"]
    answers = pupil.participant.responses.values_list("wave", "answers__A")
    assert dict(answers) == {"pre": 2, "post": 4}

    assert prompts | {work.conversation.task} == set(study.working_design["tasks"][0]["prompts"])
    drafts = drafts_in(study)
    assert dict(zip(drafts.wave, drafts.final_draft, strict=True)) == {
        "pre": "Before.",
        "practice": "During.",
        "post": "After.",
    }
    assert list(tables_of(study).participants.waves_finished) == [3]
    own = pupil.client.get(reverse("survey:download_my_data"))
    assert own.json()["class_studies"][0]["taking_part"]["trials"][0]["final_draft"] == "Before."
    assert "Whole tutor" not in own.text and "metacrit" not in own.text

    assert "You have left this study" in pupil.withdraw()

    assert drafts_in(study).empty
    handed_in = pupil.membership.work.order_by("id").values_list("submissions__text", flat=True)
    assert list(handed_in) == ["Before.", "During.", "After."]
    assert "You have left this study" in pupil.reply("yes", age=30)
    assert not Participant.objects.filter(pupil__isnull=False).exists()


def test_a_course_in_a_class_is_described_as_it_runs_and_keeps_a_test_that_ran_out(
    signed_in, researcher, room, clock
):
    study = open_for_classes(signed_in, researcher, course_design())
    pre_test, *_ = bring(room, study)
    work = Invited(room).agree().at_work(pre_test)
    work.save("I left this page open.")
    for _ in range(2):
        work.post(f"{work.path}/writing", page="one", pastes="")
        clock.forward(seconds=90)
    clock.forward(minutes=30)
    collect_exams()

    for page in ("ethics", "preregistration"):
        assert "A class has one clock" in signed_in.get(url(page, study)).text
    export = Export(signed_in, study)
    [measured] = export.table("draft_measures.csv").itertuples()
    assert measured.words == 5 and 1.5 <= measured.minutes <= 2
    assert export.table("trials.csv").timed_out[0]
    methods = export.text("methods.txt")
    assert "from its first day in place of consent" in methods
    assert "four aspects" not in methods and "ANOVA" not in methods


def test_a_missed_wave_holds_nobody_up_and_comes_too_late_after_the_next(
    signed_in, researcher, room
):
    study = open_for_classes(signed_in, researcher, class_design(waves=WAVES))
    pre, practice, _ = bring(room, study)
    pupil = Invited(room).agree()
    let_days_pass(room, 8)
    assert "Pre-test" in signed_in.get(url("roster", study)).context["page"][0].missed

    pupil.hand_in(practice, "During.")
    tomorrow = (timezone.now() + timedelta(days=1)).strftime("%Y-%m-%dT%H:%M")
    room.post("extension", pre.id, pupil.id, due_at=tomorrow)
    pupil.hand_in(pre, "Not before.")

    drafts = drafts_in(study)
    assert list(drafts.final_draft) == ["During."]


def test_within_subjects_a_pupil_meets_each_tutor_in_turn_and_compares_them(
    signed_in, researcher, room
):
    study = open_for_classes(signed_in, researcher, class_design(TUTORS, "within"))
    first, second = bring(room, study)
    pupil = Invited(room).agree()

    refused = pupil.client.post(room.url("start", second.id), follow=True)
    assert f"First hand in “{first}”" in text_of(refused)
    assert not pupil.user.conversations.exists()
    pupil.hand_in(first, "One.")
    assert "answer the study’s questions" in pupil.home()
    pupil.hand_in(second, "Two.")

    assert pupil.answer_all() == ["rating", "rating", "questions"]
    assert pupil.participant.finished_at
    conditions = pupil.user.conversations.values_list("condition", flat=True)
    assert sorted(conditions) == ["metacrit", "multi-agent"]


def test_a_minor_needs_a_guardian_and_saying_no_needs_nothing(signed_in, researcher, room):
    study = open_for_classes(signed_in, researcher, class_design())
    bring(room, study)
    pupil = Invited(room)
    assert "Read the invitation" in pupil.home()
    assert "You do not take part" in pupil.reply("no")

    assert "Please write your age" in pupil.reply("yes", age="young")
    assert "For a parent or guardian" in pupil.reply("yes", age=15)
    assert "must tick this box" in pupil.reply("yes", age=15, guardian="Rosa Diaz")
    assert not study.participants.exists()
    assert "About you" in pupil.reply("yes", age=15, guardian="Rosa Diaz", guardian_agrees="on")

    assert (pupil.participant.guardian, pupil.participant.age) == ("Rosa Diaz", 15)
    signed_in.post(url("participant", study, "P001"), {"action": "reissue"})
    assert pupil.participant.private_code_hash == ""


def test_somebody_too_young_and_a_class_after_closing_do_the_coursework_all_the_same(
    signed_in, researcher, room
):
    design = class_design().model_copy(update={"minors_allowed": False})
    study = open_for_classes(signed_in, researcher, design)
    [task] = bring(room, study)
    young = Invited(room, "Young")
    assert "only for people of 18 or older" in young.reply("yes", age=15)
    move(signed_in, study, "close")
    newcomer = Invited(room, "New")

    assert "takes no new people" in newcomer.reply("yes", age=30)
    young.hand_in(task, "Mine."), newcomer.hand_in(task, "Mine too.")

    assert not study.participants.exists()
    counts = signed_in.get(url("classes", study)).context["counts"]
    assert (counts.invited, counts.too_young) == (1, 1)
    assert "This study is closed" in text_of(Room("kim").client.get(study.link))


def test_pupils_are_balanced_in_their_strata_whoever_else_declines(signed_in, researcher):
    study = open_for_classes(signed_in, researcher, class_design(strata=["class", "Q2"]))
    for teacher in ("ito", "kim"):
        room = Room(teacher)
        [task] = bring(room, study)
        for number, option in enumerate("1212"):
            Invited(room, f"{teacher}{number}").agree(option)
            if number == 1:
                Invited(room, f"{teacher}-no").decline().at_work(task)

    cells = Counter(study.participants.values_list("stratum", "arm"))

    assert len({stratum for stratum, _ in cells}) == 4
    assert list(cells.values()) == [1] * 8


def test_whole_classes_get_one_arm_each_and_their_prompts_still_rotate(signed_in, researcher):
    study = open_for_classes(signed_in, researcher, class_design(unit="class"))
    conditions = []
    for teacher in ("ito", "kim"):
        room = Room(teacher)
        [task] = bring(room, study)
        pupils = [Invited(room, f"{teacher}{number}") for number in range(3)]
        pupils[0].agree(), pupils[1].agree(), pupils[2].decline()
        desks = [pupil.at_work(task).conversation for pupil in pupils]
        conditions.append({desk.condition for desk in desks})
        assert len({pupil.participant.arm for pupil in pupils[:2]}) == 1

    assert sorted(map(sorted, conditions)) == [["metacrit"], ["none"]]
    assert len(set(study.participants.values_list("cluster", "arm"))) == 2
    assert len(set(study.participants.values_list("trials__prompt"))) > 1


@pytest.mark.parametrize("ending", ["deletion", "retention"])
def test_the_end_of_a_study_takes_no_account_and_no_work(signed_in, researcher, room, ending):
    study = open_for_classes(signed_in, researcher, class_design(TUTORS))
    [task] = bring(room, study)
    pupil, later = Invited(room).agree(), Invited(room, "Ben")
    work = pupil.at_work(task)
    work.send(message="What is a thesis?")
    work.hand_in("Mine.")
    assert Turn.objects.count() == 2

    if ending == "deletion":
        signed_in.post(url("delete_study", study), {"name": study.name})
    else:
        move(signed_in, study, "close")
        Study.objects.update(closed_at=timezone.now() - timedelta(days=2000))
        retention.delete_due()

    assert not Study.objects.exists()
    assert not User.objects.filter(username__startswith="participant").exists()
    assert list(Conversation.objects.all()) == [work.conversation]
    assert work.submissions("text") == ["Mine."] and task.title in work.read()
    room.read("work", work.conversation.id, status=404)
    assert later.hand_in(task, "Later.").conversation.task == task.text


def test_a_deleted_studys_prompts_go_with_the_last_coursework(signed_in, researcher, room):
    study = open_for_classes(signed_in, researcher, class_design(TUTORS))
    [task] = bring(room, study)
    work = Invited(room).agree().hand_in(task, "Ana’s.")
    assert retention.delete_due()["setups"] == 0
    delete_study(study)
    assert retention.delete_due()["setups"] == 0

    work.conversation.delete()
    retention.delete_due()

    assert not Setup.objects.exists()


def test_a_pupil_can_withdraw_once_the_class_is_gone_or_by_deleting_their_account(
    signed_in, researcher, room
):
    study = open_for_classes(signed_in, researcher, class_design())
    [task] = bring(room, study)
    ana, ben = Invited(room).agree(), Invited(room, "Ben").agree()
    ana.hand_in(task, "Ana’s."), ben.hand_in(task, "Ben’s.")
    room.school_class.delete()
    assert len(drafts_in(study)) == 2

    assert ana.url() in ana.client.get(reverse("survey:my_data")).text
    ana.withdraw()
    ben.client.post(reverse("survey:my_data"), {"password": PASSWORD, "sure": "on"})

    assert drafts_in(study).empty
    assert signed_in.get(url("classes", study)).context["counts"].invited == 2


def test_a_teacher_cannot_edit_the_assignments_until_they_take_the_class_out(
    signed_in, researcher, room
):
    study = open_for_classes(signed_in, researcher, class_design())
    [task] = bring(room, study)
    form = {"school_class": room.school_class.id, "understood": "on"}
    assert "invited to this study already" in room.client.post(study.link, form).text
    assert (
        "next twelve months"
        in room.client.post(study.link, form | {"first_day": "2001-01-01"}).text
    )
    pupil = Invited(room).agree()
    work = pupil.at_work(task)
    for page in ("edit_task", "preview_task", "copy_task", "save_task"):
        assert (
            "A study set this assignment"
            in room.client.post(room.url(page, task.id), follow=True).text
        )

    room.client.post(
        reverse("survey:class_study", args=[room.school_class.id, room.in_study.id]), {"sure": "on"}
    )

    work.hand_in("Mine.")
    assert drafts_in(study).empty
    assert "Should schools" in room.read("edit_task", task.id)
    signed_in.post(url("classes", study), {"action": "stop"})
    assert room.client.get(study.link).status_code == 404
