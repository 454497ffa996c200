"""Stage 4, as the article spells it. The code is in analyze_errors.py."""

import sys

from analyze_errors import main

if __name__ == "__main__":
    sys.exit(main())
