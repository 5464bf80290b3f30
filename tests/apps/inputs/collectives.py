"""Collectives through mpi4py, on objects and on buffers, from two threads at once."""

from array import array
from concurrent.futures import ThreadPoolExecutor

from mpi4py import MPI


def check_objects(comm: MPI.Intracomm, turn: int) -> None:
    rank, ranks = comm.rank, range(comm.size)
    root = turn % comm.size
    message = {"turn": turn, "text": "x" * 997 * turn}
    assert comm.bcast(message if rank == root else None, root) == message
    assert comm.allgather("a" * rank) == ["a" * peer for peer in ranks]
    assert comm.alltoall([[rank] * peer for peer in ranks]) == [[peer] * rank for peer in ranks]
    assert comm.scatter([str(peer) * turn for peer in ranks], root) == str(rank) * turn
    assert comm.gather(rank**turn, root) == ([p**turn for p in ranks] if rank == root else None)


def keep_left(left: memoryview, right: memoryview, _datatype: MPI.Datatype) -> None:
    right[:] = left


def check_buffers(comm: MPI.Intracomm, turn: int, first: MPI.Op) -> None:
    length = 1 + 50 * turn**2
    values = array("d", [comm.rank + turn]) * length
    winner = array("d", [-1]) * length
    comm.Allreduce(values, winner, first)
    assert winner == array("d", [turn]) * length
    comm.Allreduce(MPI.IN_PLACE, values, MPI.SUM)
    assert values == array("d", [sum(range(turn, turn + comm.size))]) * length
    comm.Barrier()


def check_requests(comm: MPI.Intracomm, turn: int) -> None:
    length = 1 + 50 * turn**2
    sums = array("d", [comm.rank]) * length
    words = array("i", [comm.rank + turn]) * length
    requests = [comm.Iallreduce(MPI.IN_PLACE, sums), comm.Ibcast(words, 1), comm.Ibarrier()]
    while not requests[2].Test():
        pass
    MPI.Request.Waitall(requests)
    assert sums == array("d", [sum(range(comm.size))]) * length
    assert words == array("i", [1 + turn]) * length


def check_communicator(comm: MPI.Intracomm, first: MPI.Op) -> None:
    for turn in range(20):
        check_objects(comm, turn)
        check_buffers(comm, turn, first)
        check_requests(comm, turn)


def main() -> None:
    assert MPI.Query_thread() == MPI.THREAD_MULTIPLE
    world = MPI.COMM_WORLD
    half = world.Split(world.rank % 2, -world.rank)
    first = MPI.Op.Create(keep_left, commute=False)
    with ThreadPoolExecutor() as pool:
        other_thread = pool.submit(check_communicator, half, first)
        check_communicator(world, first)
        other_thread.result()
    world.Barrier()
    if world.rank == 0:
        print("all results are right")


main()
