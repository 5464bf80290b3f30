"""The recipe for Spack 1.0 and later. It builds the checkout that holds it."""

from pathlib import Path

from spack.package import EnvironmentModifications, depends_on, requires, version
from spack_repo.builtin.build_systems.cmake import CMakePackage


class Collshim(CMakePackage):  # type: ignore[misc]  # Spack is not installed where mypy runs
    """Faster collectives for unmodified MPI programs, through LD_PRELOAD."""

    git = Path(__file__).resolve().parents[6].as_uri()

    version("main", branch="main")

    requires("platform=linux")

    depends_on("c", type="build")
    depends_on("cxx", type="build")  # for the runtime that demangles names
    depends_on("cmake@3.18:", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("uthash", type="build")
    depends_on("elfutils")
    depends_on("hwloc@2.1:")
    depends_on("jansson")
    depends_on("mpi")

    def cmake_args(self) -> "list[str]":  # quoted for the Python 3.6 that Spack allows
        return [
            self.define("BUILD_TESTING", False),
            self.define("CMAKE_INSTALL_LIBDIR", "lib"),
            self.define("MPI_C_COMPILER", self.spec["mpi"].mpicc),
        ]

    def setup_run_environment(self, env: EnvironmentModifications) -> None:
        env.append_path("LD_PRELOAD", self.prefix.lib.join("libcollshim.so"))
