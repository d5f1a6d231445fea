"""A study as a file, to keep with a preregistration or to run elsewhere.

It holds no participants.
"""

import json
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from survey.design import Design
from survey.editing.rules import faults
from survey.models import Study, Version
from survey.studies.versions import working_design
from tutor.for_studies import PARTS
from tutor.lib.decoding import NotText, decode
from tutor.web.sizes import STUDY_FILE_MEGABYTES

FORMAT = "metacrit-tutor-study"
FORMAT_VERSION = 1
MAX_MEGABYTES = STUDY_FILE_MEGABYTES
SHOWN_FAULTS = 5


class BadFile(ValueError):
    pass


class Frozen(BaseModel):
    model: str = Field(max_length=500, pattern=r"^[^\x00]*$")
    prompt_version: str = Field(max_length=64, pattern=r"^[^\x00]*$")
    code_version: str = Field("", max_length=64)


class StudyFile(BaseModel):
    seed: int = Field(ge=0, lt=2**31)
    design: Design
    versions: list[Frozen] = []


def write(study: Study) -> bytes:
    content = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "seed": study.seed,
        "design": study.working_design | {"plan": working_design(study).plan.model_dump()},
        "versions": [_record(version) for version in study.versions.select_related("setup")],
    }
    return json.dumps(content, indent=2, ensure_ascii=False).encode() + b"\n"


def _record(version: Version) -> dict[str, Any]:
    return {
        "number": version.number,
        "frozen_at": version.created_at.isoformat(),
        **{part: getattr(version.setup, part) for part in PARTS},
        "design": version.frozen_design,
        "prompts": version.setup.prompts,
    }


def read(data: bytes) -> StudyFile:
    content = _parse(data)
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise BadFile("This is not a study file. Use one made with “Save to a file”.")
    version = content.get("format_version")
    if not isinstance(version, int | float) or version < 1:
        raise BadFile(
            "The file is damaged: its format_version is missing, or is not a number from 1."
        )
    if version > FORMAT_VERSION:
        raise BadFile(
            f"The file has format {version}, from a newer MetaCrit Tutor. Upgrade this one to "
            "load it."
        )
    try:
        found = StudyFile.model_validate(content)
    except ValidationError as error:
        raise _damaged(
            [f"{'.'.join(map(str, fault['loc']))!a}: {fault['msg']}." for fault in error.errors()]
        ) from None
    if problems := faults(found.design):
        raise _damaged([str(fault) for fault in problems])
    return found


def _parse(data: bytes) -> Any:
    if len(data) > MAX_MEGABYTES * 2**20:
        raise BadFile(f"A study file can have up to {MAX_MEGABYTES} MB, and this one has more.")
    try:
        return json.loads(decode(data), object_pairs_hook=_without_repeats)
    except NotText as error:
        raise BadFile(f"The file cannot be read: {error}.") from None
    except json.JSONDecodeError as error:
        raise BadFile(
            f"The file is damaged or cut short, or is no study file: see its line {error.lineno}."
        ) from None
    except BadFile:
        raise
    except (RecursionError, ValueError):
        raise BadFile("This is not a study file.") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found and found[key] != value:
            raise _damaged([f"{key[:50]!r} is given twice, with different values."])
        found[key] = value
    return found


def _damaged(problems: list[str]) -> BadFile:
    more = f" And {len(problems) - SHOWN_FAULTS} more." if len(problems) > SHOWN_FAULTS else ""
    return BadFile(f"The file is damaged. {' '.join(problems[:SHOWN_FAULTS])}{more}")
