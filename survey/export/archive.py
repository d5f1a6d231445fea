import io
import json
import zipfile
from collections.abc import Callable, Iterator
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from survey.analysis.figures import charts
from survey.design import Design
from survey.export import (
    arms,
    codebook,
    desk,
    latex,
    measures,
    methods,
    outcomes,
    questionnaires,
    tables,
    transcripts,
    waves,
)
from survey.models import Participant, StoredExport, Study, Version
from survey.results.results import METHOD, Results, designs_of, results_of
from survey.results.tidy import sample_and_all
from survey.studies import rubrics
from survey.studies.setups import arm_records
from tutor.for_studies import PARTS
from tutor.lib.spreadsheets import to_csv, to_xlsx

Progress = Callable[[str], None]
Files = Iterator[tuple[str, bytes | str]]
TRIES = 3


class Interrupted(Exception):
    pass


def build(study: Study, progress: Progress | None = None) -> bytes:
    """The zip. `progress` is told each file's name as it is done."""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in _files(study):
            archive.writestr(name, content)
            if progress:
                progress(name)
    return data.getvalue()


def build_and_store(study: Study, progress: Progress | None = None) -> StoredExport:
    """It replaces the study's last export.

    One that somebody withdrew from meanwhile is thrown away.
    """
    for _ in range(TRIES):
        before = _present(study.participants.all())
        archive = build(study, progress)
        with transaction.atomic():
            # With their rows locked, a withdrawal either shows here or comes after, and then
            # deletes this export.
            if before <= _present(study.participants.select_for_update()):
                study.exports.all().delete()
                return study.exports.create(archive=archive, method=METHOD)
    raise Interrupted("Participants withdrew while the export was being made. Please try again.")


def _present(people: QuerySet[Participant]) -> set[Any]:
    return {id for id, withdrawn_at in people.values_list("id", "withdrawn_at") if not withdrawn_at}


def _files(study: Study) -> Files:
    (sample, tidy), long_table, results = _same_moment(study)
    versions = list(study.versions.select_related("setup"))
    designs = {version.number: version.design for version in versions}
    designs = designs or {0: Design.model_validate(study.working_design)}
    rated = results["rated_arms"][::-1]  # `analyze` reports the last one first
    counts, texts = desk.frames(study, tidy)
    shareable = tables.shareable(sample, tidy, results["study"]["layout"], rated) | counts
    shareable["arms"] = arms.frame(versions, study.simulated)
    responses = questionnaires.files_of(study, designs, tidy)
    shareable |= responses.shareable | measures.frames(study, tidy, results)
    private = tables.private(tidy) | texts | responses.private
    has_waves = any(design.waves for design in designs.values())
    if has_waves:
        shareable["waves"] = waves.attendance(study, tidy)
    else:
        shareable, private = waves.without_waves(shareable), waves.without_waves(private)
    long = outcomes.frames(long_table, results)  # not in the workbook: Excel's rows can run out
    by_file = outcomes.MEANINGS | responses.meanings
    books = codebook.books(
        shareable | private | long, designs, study.plan(), study.simulated, by_file
    )
    yield "README.txt", methods.readme(results, timezone.now())
    for name, frame in (shareable | private | long | books).items():
        yield f"{name}.csv", to_csv(frame)
    yield from outcomes.files(long_table, results)
    yield "tables.xlsx", to_xlsx(shareable | books)
    yield f"{transcripts.NAME}.jsonl", transcripts.json_lines(study, tidy, has_waves)
    yield "results.json", _results_json(results)
    yield "results_everyone.json", _results_json(results_of(study, exclusions=False))
    yield "results_late.json", _json({"simulated": study.simulated, **results["late"]})
    yield "results.tex", latex.results_tables(results)
    described = designs_of(study, results["study"]["version_numbers"])[-1].model_copy(
        update={"plan": study.plan()}
    )
    yield "methods.txt", methods.paragraph(results, described, versions)
    yield from _figures(results)
    for version in versions:
        yield f"versions/{version.number}.json", _json(_frozen(version, study))


def _same_moment(study: Study) -> tuple[Any, Any, Results]:
    """In an open study an answer can come in between the two, and the tables would not give the
    results.
    """
    from survey.results.outcome_table import outcome_table
    from survey.results.outcomes import plan_of

    for _ in range(TRIES):
        results, tidy = results_of(study), sample_and_all(study)
        long_table = outcome_table(study, tidy[0], plan_of(study))
        if results_of(study)["fingerprint"] == results["fingerprint"]:
            break
    return tidy, long_table, results


def _figures(results: Results) -> Files:
    for name, chart in charts(results).items():
        yield f"figures/{name}.svg", chart.svg()
        yield f"figures/{name}.png", chart.png()


def _results_json(results: Results) -> str:
    return _json(
        {
            key: value
            for key, value in results.items()
            if key not in ("comments", "fingerprint", "late")
        }
    )


def _frozen(version: Version, study: Study) -> dict[str, Any]:
    """Without the completion codes, which would let a reader claim payment."""
    no_code = {"completion_code": ""}
    design = version.frozen_design | no_code
    if version.design.waves:
        design["waves"] = [wave | no_code for wave in design["waves"]]
    return {
        "version": version.number,
        "simulated": study.simulated,
        "frozen_on": version.created_at.date().isoformat(),
        "assignment_seed": study.seed,
        **{part: getattr(version.setup, part) for part in PARTS},
        "moved_to_model": version.setup.answers_with.model if version.setup.moved_to else None,
        "design": design,
        "rubrics": rubrics.carried([version.design]),
        "prompts": version.setup.prompts,
        "arms": arm_records(version),
    }


def _json(data: Any) -> str:
    return json.dumps(data, ensure_ascii=False, indent=2) + "\n"
