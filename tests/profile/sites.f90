! Two calls that reach the shim through the same wrapper of the binding.
subroutine often()
  include 'mpif.h'
  integer :: turn, error
  do turn = 1, 7
    call MPI_Barrier(MPI_COMM_WORLD, error) ! seven times
  end do
end subroutine

program sites
  include 'mpif.h'
  integer :: error
  call MPI_Init(error)
  call often()
  call MPI_Barrier(MPI_COMM_WORLD, error) ! once
  call MPI_Finalize(error)
end program
