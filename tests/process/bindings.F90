! One program for all three Fortran bindings: compile with -DMPIF_H, -DUSE_MPI or -DUSE_MPI_F08.
! Fortran has its own MPI_IN_PLACE, MPI_BOTTOM, datatypes and way of calling a user's operation.
#ifdef USE_MPI_F08
#define HANDLE(kind) type(kind)
#else
#define HANDLE(kind) integer
#endif

module checks
#if defined(USE_MPI_F08)
  use mpi_f08
  use, intrinsic :: iso_c_binding
#elif defined(USE_MPI)
  use mpi
#endif
  implicit none
#ifdef MPIF_H
  include 'mpif.h'
#endif
  integer, parameter :: length = 3000
  integer :: rank, ranks, error

contains

  subroutine require(condition, what)
    logical, intent(in) :: condition
    character(*), intent(in) :: what
    if (condition .and. error == MPI_SUCCESS) return
    print *, 'FAILED: ', what
    call MPI_Abort(MPI_COMM_WORLD, 1, error)
  end subroutine

  ! Writes the left operand's digits before the right one's, so the result spells the rank order.
#ifdef USE_MPI_F08
  subroutine join_digits(left_address, right_address, count, datatype)
    type(c_ptr), value :: left_address, right_address
    integer, pointer :: left(:), right(:)
#else
  subroutine join_digits(left, right, count, datatype)
    integer :: left(*), right(*)
#endif
    integer :: count, i
    HANDLE(MPI_Datatype) :: datatype
#ifdef USE_MPI_F08
    call c_f_pointer(left_address, left, [count])
    call c_f_pointer(right_address, right, [count])
#endif
    if (datatype /= MPI_INTEGER) error stop 'the operation got another type'
    do i = 1, count
      right(i) = left(i) * 10**(1 + int(log10(right(i) + 0.5d0))) + right(i)
    end do
  end subroutine

  subroutine check_broadcasts()
    integer, volatile :: values(length)
    integer :: i
    integer(MPI_ADDRESS_KIND) :: address(1)
    HANDLE(MPI_Datatype) :: absolute
    values = [(rank + i, i = 1, length)]
    call MPI_Bcast(values, length, MPI_INTEGER, 1, MPI_COMM_WORLD, error)
    call require(all(values == [(1 + i, i = 1, length)]), 'bcast')

    values = rank
    call MPI_Get_address(values, address(1), error)
    call MPI_Type_create_hindexed(1, [length], address, MPI_INTEGER, absolute, error)
    call MPI_Type_commit(absolute, error)
    call MPI_Bcast(MPI_BOTTOM, 1, absolute, ranks - 1, MPI_COMM_WORLD, error)
    call require(all(values == ranks - 1), 'bcast from MPI_BOTTOM')
    call MPI_Type_free(absolute, error)
  end subroutine

  subroutine check_reductions()
    complex(8) :: waves(length)
    double precision :: best(2)
    logical :: flags(2)
    integer :: digits(1), i
    HANDLE(MPI_Op) :: join
    waves = cmplx(rank, 1, 8)
    call MPI_Allreduce(MPI_IN_PLACE, waves, length, MPI_DOUBLE_COMPLEX, MPI_SUM, &
                       MPI_COMM_WORLD, error)
    call require(all(waves == cmplx(ranks * (ranks - 1) / 2, ranks, 8)), 'complex sum')

    best = [dble(-abs(rank - 1)), dble(rank)]
    call MPI_Allreduce(MPI_IN_PLACE, best, 1, MPI_2DOUBLE_PRECISION, MPI_MAXLOC, &
                       MPI_COMM_WORLD, error)
    call require(all(best == [0d0, 1d0]), 'maxloc')

    flags = [.true., rank /= 1]
    call MPI_Allreduce(MPI_IN_PLACE, flags, 2, MPI_LOGICAL, MPI_LAND, MPI_COMM_WORLD, error)
    call require(flags(1) .and. .not. flags(2), 'logical and')

    call MPI_Op_create(join_digits, .false., join, error)
    call MPI_Reduce([rank + 1], digits, 1, MPI_INTEGER, join, 1, MPI_COMM_WORLD, error)
    call require(rank /= 1 .or. digits(1) == sum([(i * 10**(ranks - i), i = 1, ranks)]), 'order')
    call MPI_Op_free(join, error)
  end subroutine

  subroutine check_exchanges()
    integer :: received(ranks), i
    HANDLE(MPI_Comm) :: reversed
    call MPI_Alltoall([(100 * rank + i, i = 0, ranks - 1)], 1, MPI_INTEGER, &
                      received, 1, MPI_INTEGER, MPI_COMM_WORLD, error)
    call require(all(received == [(100 * i + rank, i = 0, ranks - 1)]), 'alltoall')

    call MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, reversed, error)
    received(ranks - rank) = rank
    call MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, received, 1, MPI_INTEGER, &
                       reversed, error)
    call require(all(received == [(ranks - i, i = 1, ranks)]), 'allgather')
    call MPI_Comm_free(reversed, error)
  end subroutine

  subroutine check_background()
    double precision, volatile :: sums(length)
    integer, volatile :: sent(ranks), received(ranks)
    integer :: ones(ranks), places(ranks), before, i
    HANDLE(MPI_Datatype) :: types(ranks)
    HANDLE(MPI_Request) :: requests(2)
    sums = rank
    sent = [(100 * rank + i, i = 0, ranks - 1)]
    ones = 1
    places = [(4 * i, i = 0, ranks - 1)]
    types = MPI_INTEGER
    call MPI_Iallreduce(MPI_IN_PLACE, sums, length, MPI_DOUBLE_PRECISION, MPI_SUM, &
                        MPI_COMM_WORLD, requests(1), error)
    call MPI_Ialltoallw(sent, ones, places, types, received, ones, places, types, &
                        MPI_COMM_WORLD, requests(2), error)
    call MPI_Exscan(rank + 1, before, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
    call require(rank == 0 .or. before == rank * (rank + 1) / 2, 'exscan')
    call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, error)
    call require(all(sums == ranks * (ranks - 1) / 2), 'iallreduce')
    call require(all(received == [(100 * i + rank, i = 0, ranks - 1)]), 'ialltoallw')
  end subroutine

end module

program bindings
  use checks
  implicit none
  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, error)
  call check_broadcasts()
  call check_reductions()
  call check_exchanges()
  call check_background()
  call MPI_Barrier(MPI_COMM_WORLD, error)
  call MPI_Finalize(error)
end program
