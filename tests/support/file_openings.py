"""Runs a command, and names on standard error each file that it opens, among its own lines of
progress.
"""

import sys

from tutor.project.cli import main


def _report(event, arguments):
    if event == "open":
        sys.stderr.write(f"opened {arguments[0]}\n")


if __name__ == "__main__":
    sys.addaudithook(_report)
    main()
