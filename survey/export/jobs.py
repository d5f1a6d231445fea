"""A study's long work: its export, and the results of a large one."""

import json
from datetime import timedelta
from typing import Any

from django.db.models.signals import post_delete
from django.dispatch import receiver
from django.urls import reverse
from django.utils import timezone

from accounts.models import User
from survey.access import studies_for, studies_taught_in
from survey.models import Study
from tutor import jobs
from tutor.models import Job, JobFile

USUAL_FILES = 44  # in an export


def scope_of(study: Study) -> str:
    return f"study:{study.pk}"


def start(kind: jobs.Kind, study: Study, user: User, **options: Any) -> Job:
    """Colleagues who ask for the same thing share one job."""
    return jobs.submit(
        kind.name, f"{study.pk} {options}", user, scope=scope_of(study), study=study.name, **options
    )


def made_for(study: Study, name: str) -> bytes | None:
    content = (
        JobFile.objects.filter(job__scope=scope_of(study), name=name)
        .values_list("content", flat=True)
        .first()
    )
    return None if content is None else bytes(content)


@receiver(post_delete, sender=Study)
def _delete_jobs(instance: Study, **_: object) -> None:
    Job.objects.filter(scope=scope_of(instance)).delete()


def _study(job: Job) -> Study:
    return Study.objects.get(name=job.arguments["study"])


def _allows(user: User, job: Job) -> bool:
    readable = studies_for(user).exclude(id__in=studies_taught_in(user))
    return readable.filter(name=job.arguments["study"]).exists()


def _url(page: str, job: Job) -> str:
    return reverse(f"survey:{page}", args=[job.arguments["study"]])


def _export(work: jobs.Work) -> jobs.Files:
    from survey.export import Interrupted, build_and_store

    written: set[str] = set()

    def progress(name: str) -> None:
        written.add(name)
        work.progress(len(written), max(USUAL_FILES, len(written) + 1), f"Wrote {name}")

    work.progress(0, 1, "Reading the study")
    try:
        build_and_store(_study(work.job), progress)
    except Interrupted as error:
        raise jobs.Refused(str(error)) from None
    return {}


def _results(work: jobs.Work) -> jobs.Files:
    """Named by the data's fingerprint, so they serve until the data changes."""
    from survey.analysis.figures import charts
    from survey.results.results import CACHE_SECONDS, results_of

    work.progress(0, 1, "Working out the statistics")
    results = results_of(_study(work.job), work.job.arguments["exclusions"])
    data, figures = results["fingerprint"], charts(results)
    files = {f"{data}.json": json.dumps(results).encode()}
    for done, (name, chart) in enumerate(figures.items(), start=len(figures)):
        work.progress(done, 2 * len(figures), "Drawing the charts")
        files |= {f"{data}/{name}.svg": chart.svg(), f"{data}/{name}.png": chart.png()}
    outdated = timezone.now() - timedelta(seconds=CACHE_SECONDS)
    Job.objects.filter(kind=work.job.kind, key=work.job.key, ended_at__lt=outdated).delete()
    return files


def _results_url(job: Job) -> str:
    name = job.files.filter(name__endswith=".json").values_list("name", flat=True).get()
    url = f"{_url('results', job)}?data={name.removesuffix('.json')}"
    return url if job.arguments["exclusions"] else f"{url}&exclusions=off"


EXPORT = jobs.Kind(
    "export",
    "Making the export",
    _export,
    result_url=lambda job: _url("export_download", job),
    back_url=lambda job: _url("export", job),
    allows=_allows,
)
RESULTS = jobs.Kind(
    "results",
    "Working out the results",
    _results,
    _results_url,
    lambda job: _url("study", job),
    _allows,
)
