#!/usr/bin/env bash
# Clones the last commit, installs and packages it, deletes sources and build, and uses the result.
# shellcheck source=tests/process/common.sh
. "$TEST_SOURCE/tests/process/common.sh"

require git cpack dpkg-deb dpkg-shlibdeps
git -C "$TEST_SOURCE" rev-parse -q --verify HEAD >/dev/null || skip "this is not a git checkout"
job=$PWD/job
cd "$scratch"

git clone -q "file://$TEST_SOURCE" clone
cmake -S clone -B clone/build -DBUILD_TESTING=OFF -DMPI_C_COMPILER="$(wrapper mpicc)"
cmake --build clone/build --parallel "$(nproc)"
cmake --install clone/build --prefix "$scratch/first"
cpack --config clone/build/CPackConfig.cmake -B "$scratch/package"
rm -rf clone
mv first moved
dpkg-deb --extract package/collshim_*.deb unpacked

dpkg-deb --field package/collshim_*.deb Depends >depends
expect_text 'lib(openmpi|mpich)' depends
expect_text libhwloc depends

for prefix in "$scratch/moved" "$scratch/unpacked/usr"; do
    library=$(find "$prefix" -name libcollshim.so)
    rm -f "$report"
    COLLSHIM_REPORT=$report LD_PRELOAD=$library launch_plain 2 "$job"
    expect_rerouted bcast allreduce allgather alltoall barrier

    # The tool finds the library of its own tree, also when it is reached through a link.
    ln -sf "$prefix/bin/collshim" link
    rm "$report"
    COLLSHIM_REPORT=$report ./link run -- "$TEST_MPIEXEC" -n 2 \
        "$job" work "run:grep -qF $library /proc/\$PPID/maps" </dev/null
    expect_rerouted bcast

    launch_plain 2 "$prefix/bin/collshim-bench" --collectives bcast --sizes 8 --calls 1
    for page in man1/collshim.1 man1/collshim-bench.1 man5/collshim-rules.5 man7/libcollshim.7; do
        [[ -s $prefix/share/man/$page ]] || fail "$page is not installed"
    done
done

paths() {
    echo "PATH=$PATH LD_PRELOAD=$LD_PRELOAD MANPATH=${MANPATH-(unset)}"
}

# Loading the module is all that a user does, and unloading it leaves no trace.
check_module_file() (
    local prefix=$scratch/moved modules=/usr/share/modules/init/bash before
    [[ -r $modules ]] || skip "environment-modules is not installed"
    unset MANPATH LOADEDMODULES _LMFILES_
    export LD_PRELOAD=libm.so.6
    # shellcheck source=/dev/null
    . $modules
    before=$(paths)

    module use "$prefix/share/modulefiles"
    module load collshim
    [[ $LD_PRELOAD == libm.so.6:$(find "$prefix" -name libcollshim.so) ]] ||
        fail "the module made LD_PRELOAD '$LD_PRELOAD'"
    [[ $(command -v collshim) == "$prefix/bin/collshim" ]] || fail "the module made PATH '$PATH'"
    [[ $MANPATH == "$prefix/share/man:"* ]] || fail "the module made MANPATH '$MANPATH'"
    rm -f "$report"
    COLLSHIM_REPORT=$report launch_plain 2 "$job"
    expect_rerouted bcast allreduce

    module unload collshim
    [[ $(paths) == "$before" ]] ||
        fail "unloading the module left: $(paths)"
)
check_module_file
