"""manage.py with the tests' shortcuts."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[3]))

from tests.support.quick import take_shortcuts

take_shortcuts()  # also in the processes of `serve --workers`, which import this file

if __name__ == "__main__":
    from manage import main

    main()
