"""Train an agent: python scripts/train.py configs/golf_quick.yaml --set seed=1"""

import sys

from golf_envs.cli.main import main

if __name__ == "__main__":
    main(["train", *sys.argv[1:]])
