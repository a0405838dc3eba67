"""What python-control and SciPy answer to the problems of the control solvers."""

from typing import Any

import control
import numpy as np
from scipy import optimize, signal

Json = dict[str, Any]


def matrices(problem: Json, names: str) -> list[np.ndarray]:
    return [np.array(problem[name], dtype=float) for name in names]


def finite(value: float) -> float | None:
    return float(value) if np.isfinite(value) else None


def lqr(problem: Json) -> Json:
    design = control.dlqr if problem.get("discrete") else control.lqr
    gain, cost, _ = design(*matrices(problem, "ABQR"))

    return {"K": gain, "P": cost}


def lyapunov(problem: Json) -> Json:
    solve = control.dlyap if problem.get("discrete") else control.lyap

    return {"X": solve(*matrices(problem, "AQ"))}


def pole_placement(problem: Json) -> Json:
    a, b = matrices(problem, "AB")
    poles = [complex(pole["re"], pole["im"]) for pole in problem["poles"]]
    place = control.place if len(set(poles)) == len(poles) else control.place_acker

    return {"K": np.atleast_2d(place(a, b, poles))}


def discretize(problem: Json) -> Json:
    system = tuple(matrices(problem, "ABCD"))
    stepped = signal.cont2discrete(system, problem["dt"], problem["method"])

    return dict(zip("ABCD", stepped[:4], strict=True))


def step_response(problem: Json) -> Json:
    dt = problem.get("dt", 0)

    if "A" in problem:
        system = control.ss(*matrices(problem, "ABCD"), dt)
    else:
        system = control.tf(problem["numerator"], problem["denominator"], dt)

    points = problem.get("points") or round(problem["duration"] / dt) + 1
    time = np.linspace(0, problem["duration"], points)
    output = control.step_response(system, time).outputs
    poles = system.poles()

    if not (np.abs(poles) < 1 if dt else poles.real < 0).all():
        return {"time": time, "output": output, "steadyState": None}

    figures = control.step_info(system, time)

    return {
        "time": time,
        "output": output,
        "steadyState": figures["SteadyStateValue"],
        "riseTime": finite(figures["RiseTime"]),
        "settlingTime": finite(figures["SettlingTime"]),
        # A sample can pass the steady state by rounding alone.
        **({"overshoot": figures["Overshoot"]} if figures["Overshoot"] > 1e-3 else {}),
    }


def stability_margins(problem: Json) -> Json:
    margins = control.margin(control.tf(problem["numerator"], problem["denominator"]))
    names = ["gainMargin", "phaseMargin", "phaseCrossover", "gainCrossover"]

    return dict(zip(names, map(finite, margins), strict=True))


def mpc(problem: Json) -> Json:
    """The states are written in terms of the inputs, which leaves a least-squares problem."""
    a, b, q, r = matrices(problem, "ABQR")
    steps, inputs = problem["horizon"], b.shape[1]
    free, forced = [np.array(problem["initialState"])], [np.zeros((len(a), steps * inputs))]

    for step in range(steps):
        free.append(a @ free[-1])
        forced.append(a @ forced[-1] + np.kron(np.eye(steps)[step], b))

    drift, effect = np.concatenate(free), np.vstack(forced)
    miss = drift - np.tile(problem["reference"], steps + 1)
    weigh = np.kron(np.eye(steps + 1), np.linalg.cholesky(q).T)
    left = np.vstack([weigh @ effect, np.kron(np.eye(steps), np.linalg.cholesky(r).T)])
    right = np.concatenate([-weigh @ miss, np.zeros(steps * inputs)])
    bounds = (problem["inputLower"], problem["inputUpper"])
    plan = optimize.lsq_linear(left, right, bounds, "bvls", tol=1e-14, max_iter=10_000).x

    if "stateLower" in problem:
        floor = np.tile(np.array(problem["stateLower"], dtype=float), steps) - drift[len(a) :]
        limited = np.isfinite(floor)
        plan = optimize.minimize(
            lambda u: np.sum((left @ u - right) ** 2) / (right @ right),
            plan,
            jac=lambda u: 2 * left.T @ (left @ u - right) / (right @ right),
            method="SLSQP",
            bounds=[bounds] * len(plan),
            constraints=optimize.LinearConstraint(effect[len(a) :][limited], floor[limited]),
            options={"ftol": 1e-16, "maxiter": 1000},
        ).x

    return {"inputs": plan.reshape(steps, inputs), "cost": np.sum((left @ plan - right) ** 2)}
