"""An assignment as a file, with its rubric. It holds no times and nothing of any pupil."""

from django.db import transaction
from pydantic import BaseModel, ConfigDict

from accounts.models import User
from tutor.classes.assignments.content import Content, content_of
from tutor.language.rubric_table import RubricTable
from tutor.lib.saved_files import FileFormat
from tutor.models import ClassTask, RubricVersion, SchoolClass
from tutor.models.rubric import BUILT_IN, rubric_table, store_rubric

FORMAT = FileFormat(
    "metacrit-tutor-assignment", version=1, article="an", noun="assignment file", megabytes=1
)


class AssignmentFile(BaseModel):
    model_config = ConfigDict(extra="ignore")

    assignment: Content
    rubric: RubricTable
    built_in_rubric: str = ""  # its key. A site that does not have it uses the table


def write(task: ClassTask) -> bytes:
    return FORMAT.write(
        {
            "assignment": content_of(task),
            "built_in_rubric": task.rubric if task.rubric in BUILT_IN else "",
            "rubric": rubric_table(task.rubric).model_dump(),
        }
    )


def read(data: bytes) -> AssignmentFile:
    """Raises BadFile."""
    return FORMAT.read(data, AssignmentFile)


@transaction.atomic
def load(file: AssignmentFile, school_class: SchoolClass, teacher: User) -> ClassTask:
    """As a draft."""
    content = file.assignment.model_dump()
    return school_class.tasks.create(**content, rubric=_rubric_key(file, teacher), is_draft=True)


def _rubric_key(file: AssignmentFile, teacher: User) -> str:
    """A rubric that the teacher already has is not stored again."""
    if file.built_in_rubric in BUILT_IN:
        return file.built_in_rubric
    own = RubricVersion.objects.filter(owner=teacher, is_current=True)
    same = next((version for version in own if version.table == file.rubric), None)
    return (same or store_rubric(teacher, file.rubric)).key
