"""Times an oracle: solvers.py SOLVER RUNS < problem.json. It prints each run's milliseconds.

The problem is in NumPy's arrays before the clock starts, and the answer stays in them.
"""

import json
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from filterpy.kalman import KalmanFilter
from scipy import fft, linalg, optimize

Problem = dict[str, np.ndarray]


def kalman(problem: Problem) -> Any:
    model = KalmanFilter(len(problem["transition"]), len(problem["observation"]))
    model.x, model.P = problem["initialState"], problem["initialCovariance"]
    model.F, model.Q = problem["transition"], problem["processNoise"]
    model.H, model.R = problem["observation"], problem["measurementNoise"]

    return model.batch_filter(problem["measurements"])


ORACLES: dict[str, Callable[[Problem], Any]] = {
    "fft": lambda problem: fft.fft(problem["signal"]),
    "least-squares": lambda problem: linalg.lstsq(problem["matrix"], problem["rhs"]),
    "assignment": lambda problem: optimize.linear_sum_assignment(problem["cost"]),
    "kalman": kalman,
}


def main() -> None:
    problem = {name: np.array(value, dtype=float) for name, value in json.load(sys.stdin).items()}
    times = []

    for _ in range(int(sys.argv[2])):
        start = time.perf_counter()
        ORACLES[sys.argv[1]](problem)
        times.append(1e3 * (time.perf_counter() - start))

    json.dump(times, sys.stdout)


if __name__ == "__main__":
    main()
