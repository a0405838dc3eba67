"""Anneals an Ising model with dwave-samplers: annealer.py TERMS SIZE READS SEEDS.

TERMS is a file of doubles, three for each term: i, j and the weight, with the fields at i = j.
It prints the lowest energy, the wall time and the CPU time of each seed.
"""

import json
import sys
import time

import dimod
import numpy as np
from dwave.samplers import SimulatedAnnealingSampler


def main() -> None:
    terms = np.fromfile(sys.argv[1]).reshape(-1, 3)
    size, reads, seeds = map(int, sys.argv[2:])
    i, j, weights = terms[:, 0].astype(int), terms[:, 1].astype(int), terms[:, 2]
    pairs = i != j
    fields = np.bincount(i[~pairs], weights[~pairs], size).astype(float)
    couplings = (i[pairs], j[pairs], weights[pairs])
    model = dimod.BinaryQuadraticModel.from_numpy_vectors(fields, couplings, 0, "SPIN")
    runs = []

    for seed in range(1, seeds + 1):
        wall, cpu = time.perf_counter(), time.process_time()
        samples = SimulatedAnnealingSampler().sample(model, num_reads=reads, seed=seed)
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        runs.append({"energy": samples.first.energy, "wallMs": 1e3 * wall, "cpuMs": 1e3 * cpu})

    json.dump(runs, sys.stdout)


if __name__ == "__main__":
    main()
