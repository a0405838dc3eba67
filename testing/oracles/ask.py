"""Answers problems with a family's oracles: ask.py ORACLE.py < problems.json > answers.json.

A problem is `[solver, input]`. Its answer is what the function of the solver's name, with `_`
for `-`, returns when it is called with the input.
"""

import json
import runpy
import sys
from typing import Any

import numpy as np


def plain(value: np.ndarray | np.generic) -> Any:
    return value.tolist()


def main() -> None:
    oracles = runpy.run_path(sys.argv[1])
    answers = [oracles[name.replace("-", "_")](problem) for name, problem in json.load(sys.stdin)]

    json.dump(answers, sys.stdout, default=plain, allow_nan=False)


if __name__ == "__main__":
    main()
