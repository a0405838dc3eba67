"""What SciPy answers to the problems of the signal solvers."""

from typing import Any

from scipy import signal

Json = dict[str, Any]


def fir(problem: Json) -> Json:
    return {"output": signal.lfilter(problem["taps"], 1, problem["signal"])}
