# Unmodified applications from Debian's packages, which are all built for Open MPI.
if(TEST_MPI STREQUAL openmpi)
  foreach(application espresso fft lammps mpi4py petsc scalapack)
    collshim_add_test(apps.${application} ${application}.sh LABELS apps TIMEOUT 300)
  endforeach()
endif()
