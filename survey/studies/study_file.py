"""A study as a file, to keep with a preregistration or to run elsewhere.

It holds no participants.
"""

from typing import Any

from django.db import transaction
from pydantic import BaseModel, Field

from survey.design import Design
from survey.editing.rules import Fault, faults
from survey.models import Study, Version
from survey.studies import rubrics
from survey.studies.setups import arm_records
from survey.studies.versions import working_design
from tutor.for_studies import PARTS
from tutor.language.rubric_table import RubricTable
from tutor.lib.saved_files import FileFormat, damaged
from tutor.models.rubric import BUILT_IN, RubricVersion
from tutor.web.sizes import STUDY_FILE_MEGABYTES

FORMAT = FileFormat(
    "metacrit-tutor-study",
    version=1,
    article="a",
    noun="study file",
    megabytes=STUDY_FILE_MEGABYTES,
)


class Frozen(BaseModel):
    model: str = Field(max_length=500, pattern=r"^[^\x00]*$")
    prompt_version: str = Field(max_length=64, pattern=r"^[^\x00]*$")
    code_version: str = Field("", max_length=64)


class StudyFile(BaseModel):
    seed: int = Field(ge=0, lt=2**31)
    design: Design
    rubrics: dict[str, RubricTable] = {}  # the stored ones that the design names
    versions: list[Frozen] = []


def write(study: Study) -> bytes:
    content = {
        "seed": study.seed,
        "design": study.working_design | {"plan": working_design(study).plan.model_dump()},
        "rubrics": rubrics.carried(
            [working_design(study), *(version.design for version in study.versions.all())]
        ),
        "versions": [_record(version) for version in study.versions.select_related("setup")],
    }
    return FORMAT.write(content)


def _record(version: Version) -> dict[str, Any]:
    return {
        "number": version.number,
        "frozen_at": version.created_at.isoformat(),
        **{part: getattr(version.setup, part) for part in PARTS},
        "design": version.frozen_design,
        "prompts": version.setup.prompts,
        "arms": arm_records(version),
    }


def read(data: bytes) -> StudyFile:
    """Raises BadFile."""
    file = FORMAT.read(data, StudyFile)
    if problems := _faults_in(file):
        raise damaged([str(fault) for fault in problems])
    if lacking := file.design.rubric_keys - BUILT_IN.keys() - file.rubrics.keys():
        raise damaged([f"It names the rubric {min(lacking)}, but does not hold it."])
    return file


def _faults_in(file: StudyFile) -> list[Fault]:
    """The rules look rubrics up by their keys, so the file's are stored for that moment."""
    own = (file.design.rubric_keys - BUILT_IN.keys()) & file.rubrics.keys()
    if not own:
        return faults(file.design)
    with transaction.atomic():
        keys = {
            key: RubricVersion.objects.create(content=file.rubrics[key].model_dump()).key
            for key in own
        }
        problems = faults(rubrics.rekeyed(file.design, keys))
        transaction.set_rollback(True)
    return problems
