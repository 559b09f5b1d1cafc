"""`python -m shelftalk`."""

import sys

from shelftalk.cli import main

sys.exit(main())
