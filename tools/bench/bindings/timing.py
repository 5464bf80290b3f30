#!/usr/bin/python3
"""Times collectives through mpi4py, for `compare --program python`."""

import argparse
import ctypes
import json
import statistics
from array import array
from collections.abc import Callable

from mpi4py import MPI

WORLD = MPI.COMM_WORLD
BATCHES = 9
COLLECTIVES = ("bcast", "reduce", "allreduce", "allgather", "alltoall", "barrier")


class Cell:
    """One collective at one size. Calls send bytes that differ from turn to turn."""

    def __init__(self, name: str, items: int) -> None:
        self.name = name
        self.items = items
        source = array("d", [0.0]) * (items * (WORLD.size if name == "alltoall" else 1))
        result = array("d", [0.0]) * (items * (1 if "reduce" in name else WORLD.size))
        self.source, self.result = source, source if name == "bcast" else result
        self.call: Callable[[int], object] = {
            "bcast": lambda root: WORLD.Bcast(source, root),
            "reduce": lambda root: WORLD.Reduce(source, result, MPI.SUM, root),
            "allreduce": lambda _: WORLD.Allreduce(source, result, MPI.SUM),
            "allgather": lambda _: WORLD.Allgather(source, result),
            "alltoall": lambda _: WORLD.Alltoall(source, result),
            "barrier": lambda _: WORLD.Barrier(),
        }[name]

    def time_batch(self, calls: int) -> float:
        """Seconds per call on the slowest rank."""
        address, length = self.source.buffer_info()
        seconds = 0.0
        WORLD.Barrier()
        for turn in range(calls):
            root = turn % WORLD.size
            if self.name != "bcast" or WORLD.rank == root:
                # Either byte, eight times over, makes an ordinary double.
                ctypes.memset(address, 0x40 + turn % 2, 8 * length)
            start = MPI.Wtime()
            self.call(root)
            seconds += MPI.Wtime() - start
        return float(WORLD.allreduce(seconds / calls, MPI.MAX))

    def is_right(self) -> bool:
        self.source[:] = array("d", [WORLD.rank + 1]) * len(self.source)
        self.call(0)
        if self.name == "bcast":
            blocks = [1]
        elif "reduce" in self.name:
            blocks = [WORLD.size * (WORLD.size + 1) // 2]
        else:
            blocks = list(range(1, WORLD.size + 1))
        expected = b"".join(array("d", [value]).tobytes() * self.items for value in blocks)
        return self.result.tobytes() == expected or (self.name == "reduce" and WORLD.rank > 0)


def measure(cell: Cell, budget: float) -> float:
    calls = WORLD.size
    while calls * cell.time_batch(calls) < budget / BATCHES:
        calls *= 2
    seconds = statistics.median(cell.time_batch(calls) for _ in range(BATCHES))
    if not WORLD.allreduce(cell.is_right(), MPI.LAND):
        raise SystemExit(f"{cell.name} gave a wrong result")
    return seconds


def sizes(words: str) -> list[int]:
    units = {"K": 1 << 10, "M": 1 << 20}
    return [int(word.rstrip("KM")) * units.get(word[-1:], 1) for word in words.split(",")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--collectives", default=",".join(COLLECTIVES))
    parser.add_argument("--sizes", type=sizes, default="8,256,4K,64K,1M")
    parser.add_argument("--seconds", type=float, default=0.1)
    parser.add_argument("--json", action="store_true", help="the only format")
    options = parser.parse_args()
    for name in options.collectives.split(","):
        if name not in COLLECTIVES:
            parser.error(f"'{name}' is not one of: {' '.join(COLLECTIVES)}")
        for size in [0] if name == "barrier" else options.sizes:
            cell = Cell(name, (size + 7) // 8)
            seconds = measure(cell, options.seconds)
            if WORLD.rank == 0:
                row = {"collective": name, "ranks": WORLD.size, "bytes": 8 * cell.items}
                print(json.dumps(row | {"seconds": seconds}), flush=True)


if __name__ == "__main__":
    main()
