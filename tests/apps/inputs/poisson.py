"""poisson.py METHOD [SOLVES]: a PETSc method, such as cg or pipecg, on a 64 x 64 Laplacian."""

import sys
import time

from petsc4py import PETSc

EDGE = 64


def laplacian() -> PETSc.Mat:
    matrix = PETSc.Mat().createAIJ([EDGE * EDGE, EDGE * EDGE], nnz=5)
    for row in range(*matrix.getOwnershipRange()):
        y, x = divmod(row, EDGE)
        matrix[row, row] = 4
        for other_y, other_x in ((y - 1, x), (y + 1, x), (y, x - 1), (y, x + 1)):
            if 0 <= other_y < EDGE and 0 <= other_x < EDGE:
                matrix[row, other_y * EDGE + other_x] = -1
    matrix.assemble()
    return matrix


def main() -> None:
    matrix = laplacian()
    solution, load = matrix.createVecs()
    exact = solution.duplicate()
    exact.setArray([(row % 17) / 17 for row in range(*exact.getOwnershipRange())])
    matrix.mult(exact, load)
    solver = PETSc.KSP().create()
    solver.setOperators(matrix)
    solver.setType(sys.argv[1])
    solver.getPC().setType("jacobi")
    solver.setTolerances(rtol=1e-9)

    start = time.perf_counter()
    for _ in range(int(sys.argv[2]) if len(sys.argv) > 2 else 2):
        solver.solve(load, solution)
    seconds = time.perf_counter() - start
    error = (solution - exact).norm(PETSc.NormType.INFINITY)
    PETSc.Sys.Print(f"error {error:.3e}\nseconds {seconds:.6f}")


main()
