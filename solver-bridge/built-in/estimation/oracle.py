"""What SciPy, statsmodels, filterpy and NetworkX answer to the estimation solvers' problems."""

from collections import Counter
from typing import Any

import networkx as nx
import numpy as np
from filterpy.kalman import KalmanFilter
from scipy import linalg, stats
from statsmodels.regression.linear_model import WLS
from statsmodels.tsa.holtwinters import ExponentialSmoothing

Json = dict[str, Any]


def least_squares(problem: Json) -> Json:
    return {"x": linalg.lstsq(problem["matrix"], problem["rhs"])[0]}


def recursive_least_squares(problem: Json) -> Json:
    matrix, rhs = np.array(problem["matrix"]), np.array(problem["rhs"])

    def after(rows: int) -> Any:
        weights = problem.get("forgetting", 1.0) ** np.arange(rows)[::-1]

        return WLS(rhs[:rows], matrix[:rows], weights).fit(method="qr").params

    first = next(
        row for row in range(len(rhs)) if np.linalg.matrix_rank(matrix[: row + 1]) == len(matrix.T)
    )
    estimates = [after(row + 1) for row in range(first, len(rhs))]

    return {"x": estimates[-1], "firstRow": first, "estimates": estimates}


def theil_sen(problem: Json) -> Json:
    found = stats.theilslopes(problem["y"], problem.get("x"), problem.get("confidence", 0.95))

    return dict(zip(["slope", "intercept", "lowSlope", "highSlope"], found, strict=True))


def conjugate_gradient(problem: Json) -> Json:
    return {"x": linalg.solve(problem["matrix"], problem["rhs"], assume_a="pos")}


def filter_of(problem: Json) -> KalmanFilter:
    model = KalmanFilter(len(problem["initialState"]), len(problem["observation"]))
    fields = {
        "x": "initialState",
        "P": "initialCovariance",
        "F": "transition",
        "H": "observation",
        "Q": "processNoise",
        "R": "measurementNoise",
    }

    for name, field in fields.items():
        setattr(model, name, np.array(problem[field], dtype=float))

    return model


def kalman(problem: Json) -> Json:
    states, covariances, _, _ = filter_of(problem).batch_filter(np.array(problem["measurements"]))

    return {"states": states, "covariances": covariances}


def rts_smoother(problem: Json) -> Json:
    filtered = kalman(problem)
    states, covariances, _, _ = filter_of(problem).rts_smoother(
        filtered["states"], filtered["covariances"], inv=np.linalg.pinv
    )

    return {"states": states, "covariances": covariances}


def holt_winters(problem: Json) -> Json:
    series, period = np.array(problem["series"], dtype=float), problem.get("period")
    seasonal = problem.get("seasonal", "additive") if period else None
    has_trend = problem.get("trend", True)
    first, second = series[: period or 1], series[period or 1 : 2 * (period or 1)]
    shape = first / first.mean() if seasonal == "multiplicative" else first - first.mean()

    fit = ExponentialSmoothing(
        series,
        trend="add" if has_trend else None,
        seasonal=seasonal,
        seasonal_periods=period,
        initialization_method="known",
        initial_level=first.mean(),
        initial_trend=(second.mean() - first.mean()) / len(first) if has_trend else None,
        initial_seasonal=shape if period else None,
    ).fit(
        problem.get("alpha"),
        problem.get("beta"),
        problem.get("gamma"),
        optimized="alpha" not in problem,
    )

    return {"fitted": fit.fittedvalues, "forecast": fit.forecast(problem["horizon"]), "sse": fit.sse}


def viterbi(problem: Json) -> Json:
    """The likeliest path is the shortest, where a step's length is minus its log probability."""
    trellis = nx.DiGraph()
    before = {"start": problem["initial"]}

    for step, symbol in enumerate(problem["observations"]):
        for node, chances in before.items():
            for state, chance in enumerate(chances):
                if (joint := chance * problem["emission"][state][symbol]) > 0:
                    trellis.add_edge(node, (step, state), weight=-np.log(joint))

        before = {(step, state): row for state, row in enumerate(problem["transition"])}

    trellis.add_edges_from(((node, "end") for node in before), weight=0)

    return {"logProbability": -nx.dijkstra_path_length(trellis, "start", "end")}


def quantiles(problem: Json) -> Json:
    return {"quantiles": np.quantile(problem["values"], problem["probabilities"])}


def count_min(problem: Json) -> Json:
    return dict(Counter(problem["items"]))


def hyperloglog(problem: Json) -> Json:
    return {"estimate": len(set(problem["items"]))}
