"""`python -m research_assistant.cli`."""

import sys

from research_assistant.cli import main

sys.exit(main())
