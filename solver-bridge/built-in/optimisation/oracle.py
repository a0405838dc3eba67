"""What SciPy, NetworkX and exhaustive search answer to the problems of the optimisation solvers."""

import itertools
from typing import Any

import networkx as nx
import numpy as np
from scipy import optimize

Json = dict[str, Any]


def lp(problem: Json) -> Json:
    bounds = (problem["lower"], problem["upper"])
    rows = (problem["matrix"], problem["rowUpper"])

    return {"objective": optimize.linprog(problem["objective"], *rows, bounds=bounds).fun}


def mip(problem: Json) -> Json:
    found = optimize.milp(
        problem["objective"],
        integrality=1,
        bounds=optimize.Bounds(problem["lower"], problem["upper"]),
        constraints=optimize.LinearConstraint(problem["matrix"], ub=problem["rowUpper"]),
        options={"mip_rel_gap": 0},
    )

    return {"objective": found.fun}


def qp(problem: Json) -> Json:
    scale = np.abs(problem["quadratic"]).max()
    square, slope = np.array(problem["quadratic"]) / scale, np.array(problem["objective"]) / scale
    found = optimize.minimize(
        lambda x: x @ square @ x / 2 + slope @ x,
        np.zeros(len(slope)),
        jac=lambda x: square @ x + slope,
        method="SLSQP",
        bounds=[(problem["lower"], problem["upper"])] * len(slope),
        constraints=optimize.LinearConstraint(problem["matrix"], ub=problem["rowUpper"]),
        options={"ftol": 1e-15, "maxiter": 2000},
    )

    return {"objective": found.fun * scale}


def assignment(problem: Json) -> Json:
    cost = np.array(problem["cost"], dtype=float)
    rows, columns = optimize.linear_sum_assignment(cost, problem.get("sense") == "maximize")

    return {"objective": cost[rows, columns].sum()}


def max_flow(problem: Json) -> Json:
    graph = nx.DiGraph()

    for edge in problem["edges"]:
        before = graph.get_edge_data(edge["from"], edge["to"], {"capacity": 0})["capacity"]
        graph.add_edge(edge["from"], edge["to"], capacity=before + edge.get("capacity", np.inf))

    return {"value": nx.maximum_flow_value(graph, problem["source"], problem["sink"])}


def min_cost_flow(problem: Json) -> Json:
    graph = nx.MultiDiGraph()

    for edge in problem["edges"]:
        graph.add_edge(str(edge.pop("from")), str(edge.pop("to")), **edge)
    nx.set_node_attributes(graph, problem["demands"], "demand")

    return {"cost": nx.min_cost_flow_cost(graph, weight="cost")}


def choices(values: int, count: int) -> np.ndarray:
    return np.array(list(itertools.product(range(values), repeat=count)))


def knapsack(problem: Json) -> Json:
    taken = choices(2, len(problem["values"]))
    fitting = taken[taken @ problem["weights"] <= problem["capacity"]]

    return {"value": (fitting @ problem["values"]).max()}


def set_cover(problem: Json) -> Json:
    universe = set(itertools.chain(*problem["sets"]))
    holds = np.array([[element in each for element in universe] for each in problem["sets"]])
    taken = choices(2, len(holds))

    return {"cost": (taken[(taken @ holds).all(axis=1)] @ problem["costs"]).min()}


def makespan(problem: Json) -> Json:
    shares = choices(problem["machines"], len(problem["durations"]))
    loads = [(shares == machine) @ problem["durations"] for machine in range(problem["machines"])]

    return {"makespan": np.max(loads, axis=0).min()}


def tsp(problem: Json) -> Json:
    distances = np.array(problem["distances"])
    tours = np.array([(0, *rest, 0) for rest in itertools.permutations(range(1, len(distances)))])

    return {"length": distances[tours[:, :-1], tours[:, 1:]].sum(axis=1).min()}


def lowest(problem: Json, values: list[int]) -> float:
    matrix = np.array(problem["matrix"])
    x = np.array(values)[choices(2, len(matrix))]
    linear = np.diag(matrix)

    return (((x @ (matrix - np.diag(linear))) * x).sum(axis=1) + x @ linear).min()


def qubo(problem: Json) -> Json:
    return {"energy": lowest(problem, [0, 1])}


def ising(problem: Json) -> Json:
    return {"energy": lowest(problem, [-1, 1])}


def feedback_arc_set(problem: Json) -> Json:
    edges = problem["edges"]
    nodes = 1 + max(max(edge["from"], edge["to"]) for edge in edges)

    return {
        "weight": min(
            sum(edge["weight"] for edge in edges if place[edge["from"]] >= place[edge["to"]])
            for place in itertools.permutations(range(nodes))
        )
    }
