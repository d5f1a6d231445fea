"""Whether the site can still save anything in its data folder."""

import errno
import shutil
import tempfile

from tutor.lib.folders import data_dir

NO_SPACE_MB = 20
FULL = "The disk that holds the data folder is full."


def problem() -> str:
    """Empty if there is none. It names no path, as anyone may ask."""
    try:
        folder = data_dir()
        if shutil.disk_usage(folder).free < NO_SPACE_MB * 10**6:
            return FULL
        # A quota, or a lack of inodes, shows only in a write.
        with tempfile.TemporaryFile(dir=folder) as probe:
            probe.write(bytes(8192))
    except OSError as error:
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        return (
            FULL if is_full else f"The data folder on the disk cannot be written: {error.strerror}."
        )
    return ""
