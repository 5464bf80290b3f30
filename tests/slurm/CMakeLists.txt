collshim_add_test(slurm.jobs jobs.sh TIMEOUT 300)
