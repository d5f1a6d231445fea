"""What every download from Hugging Face shares."""

from collections.abc import Iterator
from contextlib import contextmanager

XET_ADVICE = (
    "If a firewall blocks the hub's Xet transport (*.xethub.hf.co), set HF_HUB_DISABLE_XET=1 and "
    "try again"
)


class DownloadFailed(OSError):
    """`str()` is the cause in one line, with advice where there is some."""


@contextmanager
def downloading() -> Iterator[None]:
    import httpx2

    try:
        yield
    except (OSError, RuntimeError, httpx2.HTTPError) as error:
        reason = str(error).strip().partition("\n")[0] or type(error).__name__
        # Its Rust code raises RuntimeError.
        by_xet = isinstance(error, RuntimeError) or "xet" in str(error).lower()
        raise DownloadFailed(f"{reason.rstrip('.')}. {XET_ADVICE}" if by_xet else reason) from error
