"""Every route, who may use it, and a site with one of each thing that a route can name."""

from types import SimpleNamespace

import pytest
from django.test import Client
from django.urls import get_resolver, reverse
from lti_tool.models import LtiRegistration

from accounts.models import User
from survey.models import ClassInvitation
from survey.taking_part.enrolment import join
from tests.support.participant_kit import make_study, short_design
from tests.support.questionnaire_kit import feelings
from tests.support.results_kit import add_turn, answer, changed
from tests.support.site import PASSWORD
from tutor.models import LearnerProfile
from tutor.models.rubric import BUILT_IN, store_rubric

OWNER = {"owner"}  # of a conversation, and of a study
TEAM = OWNER | {"colleague"}
RESEARCHERS = TEAM | {"other researcher"}
CLASS_TEAM = OWNER | {"co-teacher"}  # the teachers of the owner's class
TEACHERS = RESEARCHERS | CLASS_TEAM | {"teacher"}
ACCOUNTS = TEACHERS | {"learner", "operator"}
SIGNED_IN = ACCOUNTS | {"participant"}
EVERYONE = SIGNED_IN | {"anonymous"}


WHO_MAY = [
    (EVERYONE, "health"),
    ({"operator"}, "status"),
    (EVERYONE, "survey: join join_by_code come_back goodbye take_a_break stop_reminders"),
    (EVERYONE - {"participant"}, "home invited survey:alerts"),
    (
        EVERYONE - {"participant"},
        "account_ login logout signup inactive email_verification_sent confirm_email",
    ),
    (
        EVERYONE - {"participant"},
        "account_reset_ password password_done password_from_key password_from_key_done",
    ),
    (SIGNED_IN, "api:close_contacts"),
    (SIGNED_IN, "survey: my_data download_my_data"),
    (ACCOUNTS, "memory"),  # and a participant whose study has one
    ({"participant"}, "survey: step save_step call_for_help private_code reminders"),
    (ACCOUNTS, "introduction skip_introduction profile new_conversation"),
    (ACCOUNTS, "account_ email change_password set_password reauthenticate"),
    (ACCOUNTS, "account_ request_reauthentication_code confirm_reauthentication_code"),
    (ACCOUNTS, "account_confirm_login_code"),  # only leads home, since signing in by code is off
    (OWNER, "conversation rename_conversation delete_conversation switch_condition timeline"),
    (OWNER, "api: state send draft stop retry"),
    (OWNER, "api:checking"),
    (OWNER, "api: notes note check_english versions estimate"),
    (OWNER, "versions"),
    (OWNER, "api: look_up plan save_plan"),
    (OWNER, "api: open_file download printout"),
    (ACCOUNTS, "tasks task own_task word_bank remove_word progress"),
    (OWNER, "api: word_target exam finish_exam"),
    (RESEARCHERS, "survey: studies new_study load_study upload planning"),
    (TEAM, "survey: study design move discard_changes budget ethics save_study"),
    (TEAM, "survey: arm_prompts arm_prompt playground preregistration"),
    (TEAM, "survey: questionnaires questionnaire questionnaire_table download_questionnaire"),
    (TEAM, "survey: new_questionnaire_item questionnaire_item"),
    (TEAM, "survey: roster roster_rows participant payments payment_file log"),
    (TEAM, "survey: results chart transcripts turn_steps rate_drafts export export_download"),
    (OWNER, "survey: invite remove_colleague delete_study uploaded"),
    (TEAM, "survey:raters"),
    (OWNER, "survey: invite_rater remove_rater"),
    (EVERYONE - {"participant"}, "survey:rater_invitation"),
    (ACCOUNTS, "survey:my_rating"),
    ({"learner"}, "survey: rate rating_practice"),  # who is a rater of the owner's study
    (TEACHERS, "upload_essays classes:classes"),
    (EVERYONE - {"participant"}, "classes: by_code join alerts"),
    ({"learner"}, "classes: mine start"),  # a pupil in the owner's class
    (CLASS_TEAM, "classes: class joining fixes rename new_task task edit_task delete_task"),
    ({"learner"}, "classes: assignment assignment_state hand_in"),
    (CLASS_TEAM, "classes: publish_task preview_task extension revision copy_task save_task"),
    (CLASS_TEAM, "classes: load_task copy_class archive time_zone"),
    (CLASS_TEAM, "classes: pupil mark_seen reset_password remove work comparison"),
    (CLASS_TEAM, "marking: pile hide_names return_chosen screen"),
    (CLASS_TEAM, "marking: state save return take_back answer"),
    ({"learner"}, "marking: reply writing"),
    (CLASS_TEAM, "classes: grid grid_file lesson lesson_seats weak_points wall"),
    (CLASS_TEAM, "classes: teachers remove_teacher class_list new_sign_ins"),
    ({"operator"}, "classes: site_teachers change_teacher"),
    (OWNER, "classes: delete hand_over"),
    (TEAM, "survey:classes"),
    (TEACHERS, "survey:class_invitation"),
    (CLASS_TEAM, "survey:class_study"),
    ({"learner"}, "survey: my_study leave_class_study pupil_questions save_pupil_answers"),
    (TEACHERS, "rubrics: rubrics new upload accept"),
    (OWNER, "rubrics: rubric edit delete"),
    (set(), "lti: login launch enter choose"),  # only with a platform's message
    (EVERYONE - {"participant"}, "lti:keys"),
    ({"operator"}, "lti: platforms platform"),
    (CLASS_TEAM, "lti: course send_again"),
    (OWNER, "lti:move"),
    (OWNER, "marking marking_file delete_marking"),
    (TEAM, "job"),  # the study's export
]
OWNERS_TEXT, STUDYS_TEXT = "text-of-the-owner", "text-of-the-study"


def table():
    """A first word that ends in `:` or `_` goes before each of the others."""
    found = {}
    for who, line in WHO_MAY:
        first, *rest = line.split()
        found |= dict.fromkeys(
            [first + name for name in rest] if first[-1] in ":_" else [first, *rest], who
        )
    return found


def routes():
    # A middleware answers the first.
    return [("health", []), *routes_in(get_resolver().url_patterns, "")]


def routes_in(patterns, namespace):
    for each in patterns:
        if hasattr(each, "url_patterns"):
            yield from routes_in(
                each.url_patterns, namespace + (f"{each.namespace}:" if each.namespace else "")
            )
        else:
            yield namespace + (each.name or str(each.pattern)), list(each.pattern.regex.groupindex)


@pytest.fixture
def world(fake):
    kinds = dict.fromkeys([*RESEARCHERS, "second colleague"], "is_researcher") | {
        "operator": "is_staff"
    }
    kinds |= {"teacher": "is_teacher", "co-teacher": "is_teacher"}
    users = {
        role: User.objects.create_user(
            role.replace(" ", "-"), password=PASSWORD, **{kinds.get(role, "is_active"): True}
        )
        for role in [*ACCOUNTS, "second colleague"]
    }
    owner = users["owner"]
    LearnerProfile.objects.create(user=owner, introduction=OWNERS_TEXT, data={"goals": OWNERS_TEXT})
    conversation = owner.conversations.create(
        title=OWNERS_TEXT, draft=OWNERS_TEXT, task=OWNERS_TEXT
    )
    version = conversation.versions.create(number=1, text=OWNERS_TEXT)
    note = version.notes.create(
        kind="language", start=0, end=4, quote="text", hint=OWNERS_TEXT, rank=0
    )
    study = make_study(short_design(questionnaires=[feelings("end")]), owner=owner)
    # An edit that is not published.
    changed(study, working_design=study.working_design | {"title": STUDYS_TEXT})
    study.colleagues.add(users["colleague"], users.pop("second colleague"))
    writer, _ = join(study, prolific_id=STUDYS_TEXT)
    changed(writer, help_called_at=writer.joined_at)
    answer(writer, "Q26", text=STUDYS_TEXT)
    answer(writer, "Q3", choice="metacrit")
    users["participant"] = join(study)[0].user
    return SimpleNamespace(
        study=study,
        in_class=make_class(owner, users["learner"])
        | add_people(owner, users["co-teacher"])
        | add_study(owner),
        note=note,
        rater=study.raters.create(number=1, user=users["learner"], code=""),
        invited_rater=study.raters.create(number=2),
        rubric=store_rubric(owner, BUILT_IN["email"].model_copy(update={"name": OWNERS_TEXT})),
        export=owner.jobs.create(
            kind="export", arguments={"study": study.name}, doing=STUDYS_TEXT, status="running"
        ),
        upload=owner.jobs.create(kind="upload", arguments={"name": OWNERS_TEXT}),
        essays=owner.jobs.create(kind="score essays", arguments={"name": OWNERS_TEXT}),
        own_turn=conversation.turns.create(
            key="a", message=OWNERS_TEXT, reply=OWNERS_TEXT, status="failed"
        ),
        study_turn=add_turn(writer, message=STUDYS_TEXT, reply=STUDYS_TEXT),
        cookies={role: session_of(user) for role, user in users.items()} | {"anonymous": ""},
    )


def make_class(teacher, learner):
    """The parts of its addresses."""
    school_class = teacher.classes.create(name="7b")
    task = school_class.tasks.create(rubric="analytical")
    member = school_class.memberships.create(pupil=learner)
    own_work = member.work.create(task=task, conversation=learner.conversations.create())
    pupil = school_class.memberships.create(
        pupil=User.objects.create_user("pupil"), name=OWNERS_TEXT, made_here=True
    )
    work = pupil.pupil.conversations.create(draft=OWNERS_TEXT)
    ids = {
        "task_id": task.id,
        "conversation_id": own_work.conversation_id,
        "submission_id": own_work.submissions.create(number=1, text="Zoos are sad.").id,
        "alert_id": pupil.alerts.create().id,
        "pupil_id": pupil.id,
    }
    return ids | {"class_id": school_class.id, "class_code": school_class.code, "work_id": work.id}


def add_people(owner, co_teacher):
    added = owner.classes.get(name="7b").co_teachers.create(user=co_teacher, name="Mr Li")
    platform = LtiRegistration.objects.create(name="Moodle")
    course = added.school_class.platform_courses.create(deployment=platform.deployments.create())
    ids = {"registration_id": platform.id, "course_id": course.id, "ticket": "a"}
    return ids | {"co_teacher_id": added.id, "user_id": co_teacher.id}


def add_study(teacher):
    """Another than the owner's, whose data would close to them."""
    theirs = make_study()
    study_class = theirs.classes.create(
        school_class=teacher.classes.get(name="7b"), pseudonym="C-1"
    )
    invitation = ClassInvitation.objects.create(study=theirs)
    return {"study_class_id": study_class.id, "invitation_code": invitation.code}


def session_of(user):
    client = Client()
    client.force_login(user)
    return f"sessionid={client.cookies['sessionid'].value}"


def address(world, route, needs, turn):
    if route == "health":
        return "/health/"
    ids = {
        "survey:turn_steps": world.study_turn.id,
        "job": world.export.id,
        "survey:uploaded": world.upload.id,
    }
    ids |= dict.fromkeys(
        ["timeline", "api:checking", "api:stop", "api:retry", "api:estimate"], turn.id
    )
    ids |= {"api:note": world.note.id if turn == world.own_turn else turn.id}
    values = {
        "id": ids.get(route, turn.conversation_id),
        "name": world.study.name,
        "code": world.study.code,
    }
    values |= {
        "section": "basics",
        "move": "close",
        "pseudonym": "P001",
        "why": "declined",
        "token": "a",
        "uidb36": "1",
        "key": "a",
    }
    values |= {"arm_key": "metacrit", "prompt_name": "duties/ideas"}
    values |= {"questionnaire_key": "feelings", "item_id": "A"}
    values |= {"task_key": "first-job", "family": world.rubric.family}
    values |= {
        "chart": "preference",
        "kind": "svg",
        "job_id": world.essays.id,
        "file": "scores.csv",
    }
    values |= {"rater_id": world.rater.id, "rater_code": world.invited_rater.code}
    values |= world.in_class
    # So a chart has data.
    return reverse(route, kwargs={name: values[name] for name in needs}) + "?exclusions=off"
