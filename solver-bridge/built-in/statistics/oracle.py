"""What SciPy, statsmodels and ruptures answer to the problems of the statistics solvers."""

from collections.abc import Callable
from typing import Any

import numpy as np
import ruptures
from scipy import optimize, special, stats
from statsmodels.stats.proportion import proportions_ztest

Json = dict[str, Any]


def outcome(test: Callable[..., Any], problem: Json, **options: Any) -> Json:
    found = test(problem["a"], problem["b"], alternative=problem["alternative"], **options)

    return {"statistic": found.statistic, "pValue": found.pvalue}


def mann_whitney(problem: Json) -> Json:
    return outcome(stats.mannwhitneyu, problem)


def welch_t(problem: Json) -> Json:
    return outcome(stats.ttest_ind, problem, equal_var=False)


def kolmogorov_smirnov(problem: Json) -> Json:
    return outcome(stats.ks_2samp, problem)


def two_proportions(problem: Json) -> Json:
    side = {"less": "smaller", "greater": "larger"}.get(problem["alternative"], "two-sided")
    statistic, p_value = proportions_ztest(
        problem["successes"], problem["trials"], alternative=side
    )

    return {"statistic": statistic, "pValue": p_value}


def change_points(problem: Json) -> Json:
    search = ruptures.Pelt(model="l2", min_size=problem.get("minSize", 2), jump=1)
    ends = search.fit(np.array(problem["series"])).predict(pen=problem["penalty"])
    objective = search.cost.sum_of_costs(ends) + problem["penalty"] * (len(ends) - 1)

    return {"breakpoints": ends, "objective": objective}


SHARES = np.array([0.02, 0.04, 0.1, 0.2, 0.24, 0.18, 0.1, 0.05, 0.03, 0.02, 0.01, 0.005, 0.005])
ODDS = np.exp([0, *(2.0 ** -np.arange(-1, 11))])


def evidence(count: Any, size: int, chance: Any) -> Any:
    """The log of a mixture of binomial likelihood ratios, against `chance`."""
    count, chance = np.asarray(count)[..., None], np.asarray(chance)[..., None]
    tilted = chance * ODDS / (1 - chance + chance * ODDS)
    ratios = stats.binom.logpmf(count, size, tilted) - stats.binom.logpmf(count, size, chance)

    return special.logsumexp(ratios, b=SHARES, axis=-1)


def hypotheses(data: Any, quantile: float, side: int) -> tuple[Any, Any]:
    """Values, each with the evidence against the truth being there or further to that side."""
    if isinstance(data, list):
        values = np.append(data, side * np.inf)
        counts = (side * np.array(data) < side * values[:, None]).sum(axis=1)

        return values, evidence(counts, len(data), quantile if side > 0 else 1 - quantile)

    events, trials = data["events"], data["trials"]

    def against(rate: Any) -> Any:
        if side > 0:
            return evidence(trials - events, trials, 1 - rate)

        return evidence(events, trials, rate)

    top = optimize.brentq(lambda r: evidence(trials - events, trials, 1 - r) - 9, 1e-9, 1 - 1e-9)
    rates = np.linspace(1e-12, top, 1500)

    return rates, against(rates)


def sequential_test(problem: Json) -> Json:
    """No library has this test, so its definition is tried on every pair of values."""
    quantiles = problem.get("quantiles", [0.5])

    def bound(quantile: float, side: int, alpha: float) -> float | None:
        before, first = hypotheses(problem["baseline"], quantile, -side)
        after, second = hypotheses(problem["candidate"], quantile, side)
        i, j = np.nonzero(first[:, None] + second < -np.log(alpha))

        with np.errstate(all="ignore"):
            ratios = np.maximum(after[j], 0) / np.maximum(before[i], 0) - 1
            effects = ratios if problem.get("relative") else after[j] - before[i]

        farthest = side * np.max(side * effects)

        return farthest if abs(farthest) < 1e6 else None

    def bounds(slack: float) -> list[list[float | None]]:
        alpha = 0.05 * np.exp(-slack)

        return [[bound(q, -1, alpha / len(quantiles)), bound(q, 1, alpha)] for q in quantiles]

    return {"exact": bounds(0), "loose": bounds(0.25)}
