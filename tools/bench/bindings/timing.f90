! Times collectives through the Fortran binding, for `compare --program fortran`.
! Takes --collectives and --sizes, and always prints collshim-bench's JSON lines.
program timing
   use mpi
   implicit none
   integer, parameter :: batches = 9
   character(len=256) :: collectives = 'bcast,reduce,allreduce,allgather,alltoall,barrier'
   character(len=256) :: sizes = '8,256,4K,64K,1M', remaining, name
   double precision, allocatable :: input(:), output(:)
   integer :: rank, ranks, error, items

   call MPI_Init(error)
   call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
   call MPI_Comm_size(MPI_COMM_WORLD, ranks, error)
   call read_options()
   do while (collectives /= '')
      name = take_word(collectives)
      remaining = sizes
      if (name == 'barrier') remaining = '0'
      do while (remaining /= '')
         items = (parse_size(take_word(remaining)) + 7)/8
         call run_cell()
      end do
   end do
   call MPI_Finalize(error)

contains

   subroutine read_options()
      character(len=256) :: word
      integer :: i
      do i = 1, command_argument_count()
         call get_command_argument(i, word)
         if (word == '--collectives') then
            call get_command_argument(i + 1, collectives)
         else if (word == '--sizes') then
            call get_command_argument(i + 1, sizes)
         else if (word(1:2) == '--' .and. word /= '--json' .and. word /= '--seconds') then
            error stop 'the Fortran program has no option '//trim(word)
         end if
      end do
   end subroutine

   function take_word(list) result(word)
      character(len=*), intent(inout) :: list
      character(len=256) :: word
      integer :: comma
      comma = index(trim(list)//',', ',')
      word = list(:comma - 1)
      list = list(comma + 1:)
   end function

   integer function parse_size(word)
      character(len=*), intent(in) :: word
      integer :: digits
      digits = verify(word, '0123456789') - 1
      if (digits == 0) error stop trim(word)//' is not a size'
      read (word(:digits), *) parse_size
      parse_size = parse_size*1024**index('KM', word(digits + 1:digits + 1))
   end function

   subroutine call_collective(root)
      integer, intent(in) :: root
      integer, parameter :: double = MPI_DOUBLE_PRECISION, world = MPI_COMM_WORLD
      select case (name)
      case ('bcast')
         call MPI_Bcast(input, items, double, root, world, error)
      case ('reduce')
         call MPI_Reduce(input, output, items, double, MPI_SUM, root, world, error)
      case ('allreduce')
         call MPI_Allreduce(input, output, items, double, MPI_SUM, world, error)
      case ('allgather')
         call MPI_Allgather(input, items, double, output, items, double, world, error)
      case ('alltoall')
         call MPI_Alltoall(input, items, double, output, items, double, world, error)
      case ('barrier')
         call MPI_Barrier(world, error)
      case default
         error stop trim(name)//' is not one of: bcast reduce allreduce allgather alltoall barrier'
      end select
   end subroutine

   ! Seconds per call on the slowest rank. Call number `turn` has turn + rank as its input.
   double precision function time_batch(calls)
      integer, intent(in) :: calls
      double precision :: start, seconds
      integer :: turn
      call MPI_Barrier(MPI_COMM_WORLD, error)
      start = MPI_Wtime()
      do turn = 1, calls
         if (items > 128) start = start - MPI_Wtime()
         if (name /= 'bcast' .or. rank == mod(turn, ranks)) input = turn + rank
         if (items > 128) start = start + MPI_Wtime()
         call call_collective(mod(turn, ranks))
      end do
      seconds = (MPI_Wtime() - start)/calls
      call MPI_Allreduce(seconds, time_batch, 1, MPI_DOUBLE_PRECISION, MPI_MAX, MPI_COMM_WORLD, error)
   end function

   logical function is_right(turn)
      integer, intent(in) :: turn
      integer :: peer
      select case (name)
      case ('bcast')
         is_right = all(nint(input) == turn + mod(turn, ranks))
      case ('reduce', 'allreduce')
         is_right = all(nint(output(:items)) == ranks*turn + ranks*(ranks - 1)/2) &
                    .or. (name == 'reduce' .and. rank /= mod(turn, ranks))
      case default
         is_right = all([(all(nint(output(peer*items + 1:(peer + 1)*items)) == turn + peer), peer=0, ranks - 1)])
      end select
   end function

   subroutine run_cell()
      double precision :: seconds(batches)
      integer :: calls, batch
      allocate (input(merge(ranks, 1, name == 'alltoall')*items), output(ranks*items))
      calls = ranks
      do while (calls*time_batch(calls) < 2d-3)
         calls = 2*calls
      end do
      do batch = 1, batches
         seconds(batch) = time_batch(calls)
      end do
      if (.not. is_right(calls)) error stop trim(name)//' gave a wrong result'
      do batch = 1, (batches - 1)/2 ! which leaves the median as the least
         seconds(minloc(seconds, 1)) = huge(seconds)
      end do
      if (rank == 0) print '(3a,i0,a,i0,a,es12.5,a)', '{"collective": "', trim(name), '", "ranks": ', &
         ranks, ', "bytes": ', 8*items, ', "seconds":', minval(seconds), '}'
      deallocate (input, output)
   end subroutine

end program
