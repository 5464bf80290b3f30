"""fft.py [ROUNDS]: mpi4py-fft transforms a plane wave on a 32 x 32 x 32 grid, there and back."""

import sys
import time

import numpy as np
from mpi4py import MPI
from mpi4py_fft import PFFT, newDistArray

EDGE = 32
WAVE = (3, 5, 7)


def main() -> None:
    world = MPI.COMM_WORLD
    fft = PFFT(world, (EDGE,) * 3, dtype=complex)
    field = newDistArray(fft, False)
    phase = sum(k * x for k, x in zip(WAVE, np.ogrid[field.local_slice()], strict=True))
    field[:] = np.exp(2j * np.pi * phase / EDGE)
    spectrum, back = newDistArray(fft, True), newDistArray(fft, False)

    world.Barrier()
    start = time.perf_counter()
    for _ in range(int(sys.argv[1]) if len(sys.argv) > 1 else 5):
        fft.forward(field, spectrum)
        fft.backward(spectrum, back)
    seconds = time.perf_counter() - start

    k0, k1, k2 = np.ogrid[spectrum.local_slice()]
    peak = (k0 == WAVE[0]) & (k1 == WAVE[1]) & (k2 == WAVE[2])
    error = max(np.abs(spectrum - peak).max(), np.abs(back - field).max())
    error = world.allreduce(float(error), MPI.MAX)
    if world.rank == 0:
        print(f"error {error:.3e}\nseconds {seconds:.6f}")


main()
