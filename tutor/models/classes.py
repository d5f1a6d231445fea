import secrets
import uuid
from zoneinfo import ZoneInfo

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.text import get_text_list

from tutor.models.conversation import Conversation

CODE_LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"  # none that look alike on a board


def new_class_code() -> str:
    return random_letters(8)


def random_letters(count: int) -> str:
    return "".join(secrets.choice(CODE_LETTERS) for _ in range(count))


class SchoolClass(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    teacher = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="classes")
    name = models.CharField(max_length=100)
    # As pupils know them; the user name stays private.
    teacher_name = models.CharField(max_length=100)
    code = models.CharField(max_length=20, unique=True, default=new_class_code)
    is_open = models.BooleanField(default=True)  # to new pupils
    # The last step of help on a language note.
    show_fixes = models.BooleanField(default=True, db_default=True)
    # An IANA name, such as Europe/Madrid. Empty for the site's.
    time_zone = models.CharField(max_length=64, blank=True, default="", db_default="")
    created_at = models.DateTimeField(default=timezone.now)
    archived_at = models.DateTimeField(null=True, blank=True)
    simulated = models.BooleanField(default=False, db_default=False)  # made by `demo_class`

    class Meta:
        ordering = ["-created_at"]

    def __str__(self) -> str:
        return self.name

    @property
    def spaced_code(self) -> str:
        return f"{self.code[:4]}-{self.code[4:]}"

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone or settings.TIME_ZONE)

    @property
    def teacher_names(self) -> str:
        """All who can read the pupils' work, as the pupils are told."""
        co_teachers = [each.name for each in self.co_teachers.all()]
        return str(get_text_list([self.teacher_name, *co_teachers], "and"))


class CoTeacher(models.Model):
    """Another teacher of a class. `SchoolClass.teacher` is its owner."""

    school_class = models.ForeignKey(SchoolClass, models.CASCADE, related_name="co_teachers")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="co_teaching")
    name = models.CharField(max_length=100)  # as pupils know them

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(fields=["school_class", "user"], name="co_teaches_once")
        ]

    def __str__(self) -> str:
        return self.name


class Membership(models.Model):
    """A pupil in a class. Deleting it ends all that the teacher can read."""

    school_class = models.ForeignKey(SchoolClass, models.CASCADE, related_name="memberships")
    pupil = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    name = models.CharField(max_length=100)  # for the teacher
    # The school's own, from a class list. It tells namesakes apart.
    pupil_number = models.CharField(max_length=100, blank=True, default="", db_default="")
    made_here = models.BooleanField(default=False)  # the account was made by joining this class
    joined_at = models.DateTimeField(default=timezone.now)

    distinct_name = ""  # not stored: a list of pupils sets it for those who share a name

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["school_class", "pupil"], name="one_membership_per_class"
            )
        ]

    def __str__(self) -> str:
        return self.distinct_name or self.name


class ClassTask(models.Model):
    """An assignment."""

    class Help(models.TextChoices):
        ALL = "all", "All of the tutor’s help"
        LANGUAGE = "language", "Language notes only"
        QUESTIONS = "questions", "Questions only"
        NONE = "none", "No help"

    class LateWork(models.TextChoices):
        ACCEPTED = "accepted", "Accept it, marked as late"
        REFUSED = "refused", "Do not accept it"

    school_class = models.ForeignKey(SchoolClass, models.CASCADE, related_name="tasks")
    title = models.CharField(max_length=200)
    text = models.TextField()  # the instructions
    sources = models.JSONField(default=list, blank=True, db_default=[])  # each: title, text
    rubric = models.CharField(max_length=40)
    words = models.PositiveIntegerField(null=True, blank=True)  # the target, and the range's start
    max_words = models.PositiveIntegerField(null=True, blank=True)

    is_draft = models.BooleanField(default=False, db_default=False)  # so pupils do not see it
    opens_at = models.DateTimeField(null=True, blank=True)
    due_at = models.DateTimeField(null=True, blank=True)
    late_work = models.CharField(
        max_length=20, choices=LateWork, default=LateWork.ACCEPTED, db_default=LateWork.ACCEPTED
    )
    late_until = models.DateTimeField(null=True, blank=True)  # if it is accepted, but not for ever

    help = models.CharField(max_length=20, choices=Help, default=Help.ALL, db_default=Help.ALL)
    feedback_rounds = models.PositiveIntegerField(null=True, blank=True)  # None for any number
    show_scores = models.BooleanField(default=True, db_default=True)  # the tutor's, to pupils
    exam_minutes = models.PositiveIntegerField(null=True, blank=True)  # None unless it is timed
    # The teacher's word to the tutor on what this assignment is about.
    focus = models.TextField(blank=True, default="", db_default="")
    hide_names = models.BooleanField(default=False, db_default=False)  # while it is being marked

    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-created_at"]

    def __str__(self) -> str:
        return self.title

    @property
    def whole_text(self) -> str:
        """The instructions and the sources, as the desk shows them and the tutor reads them."""
        parts = [self.text]
        for number, source in enumerate(self.sources, 1):
            lines = [f"Source {number}:", source["title"], source["text"]]
            parts.append("\n".join(filter(None, lines)))
        return "\n\n".join(parts)

    @property
    def word_range(self) -> str:
        if self.words and self.max_words:
            return f"{self.words} to {self.max_words} words"
        if self.max_words:
            return f"At most {self.max_words} words"
        return f"At least {self.words} words" if self.words else ""

    @property
    def is_from_a_study(self) -> bool:
        """The study then gives each pupil their prompt and their tutor, when they start."""
        return hasattr(self, "in_study")

    @property
    def has_chat(self) -> bool:
        return self.help in (self.Help.ALL, self.Help.QUESTIONS)


class ClassWork(models.Model):
    """A conversation that was started for a class's task.

    It outlasts the class, so no other teacher ever reads it.
    """

    conversation = models.OneToOneField(Conversation, models.CASCADE, related_name="class_work")
    membership = models.ForeignKey(
        Membership, models.SET_NULL, null=True, blank=True, related_name="work"
    )
    task = models.ForeignKey(ClassTask, models.SET_NULL, null=True, blank=True, related_name="work")
    # The task as the pupil got it. The teacher can edit theirs, and a pupil once could.
    given_text = models.TextField(blank=True, default="", db_default="")
    given_rubric = models.CharField(max_length=40, blank=True, default="", db_default="")
    # A teacher is trying the task as a pupil. It has no membership, so it is not the class's work.
    is_preview = models.BooleanField(default=False, db_default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["membership", "task"], name="one_start_per_task")
        ]

    def __str__(self) -> str:
        return f"Work on task {self.task_id}"


class ClassAlert(models.Model):
    """A pupil may be in danger.

    It holds none of their words, and stays if they delete the conversation.
    """

    membership = models.ForeignKey(Membership, models.CASCADE, related_name="alerts")
    conversation = models.ForeignKey(
        Conversation, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    # Its answer.
    turn = models.ForeignKey("Turn", models.SET_NULL, null=True, blank=True, related_name="+")
    disclosure = models.ForeignKey(
        "Disclosure", models.SET_NULL, null=True, blank=True, related_name="+"
    )
    created_at = models.DateTimeField(default=timezone.now)
    seen_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"Alert {self.pk}"

    @property
    def is_from_a_study(self) -> bool:
        """Then the teacher gets only the words. Their place could show an arm, or consent."""
        if self.conversation:
            return bool(self.conversation.setup_id)
        return self.disclosure is not None and self.disclosure.place == "comment"
