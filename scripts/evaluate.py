"""Measure an agent: python scripts/evaluate.py runs/golf_quick --baseline longest_run"""

import sys

from golf_envs.cli.main import main

if __name__ == "__main__":
    main(["evaluate", *sys.argv[1:]])
