#!/usr/bin/env python
from tutor.project.cli import main

if __name__ == "__main__":
    main()
