"""Checks of the calibrated scorer. They download nothing."""

from collections.abc import Iterator

from tutor.language import scorer as calibrated
from tutor.language.scorer import encoder
from tutor.operating.doctor.finding import Finding

MEND = "Correct TUTOR_SCORER, or set it to off to do without language profiles."


def scorer() -> Iterator[Finding]:
    if not calibrated.is_on():
        yield Finding("ok", "TUTOR_SCORER is off, so there are no language profiles.")
        return
    loaded = calibrated.load()
    if calibrated.is_fetched():
        loaded.warm_up()
        yield Finding("ok", f"The calibrated scorer, version {loaded.version}, is ready.")
    else:
        yield Finding(
            "warning",
            "The scorer's encoder has not been downloaded, so language profiles must wait.",
            "`serve` and `worker` fetch it from huggingface.co (500 MB). With no network, copy "
            f"{encoder.folder()} from a computer that has it, or set TUTOR_SCORER=off.",
        )
