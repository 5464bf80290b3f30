// MPI as C++ programs use it: started by a static object before main, ended by its destructor
// after main, and with the C++ datatypes.
#include <complex>
#include <mpi.h>
#include <stdexcept>
#include <vector>

struct Session {
    int rank, ranks;
    Session() {
        MPI_Init(nullptr, nullptr);
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
        MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    }
    ~Session() {
        MPI_Barrier(MPI_COMM_WORLD);
        MPI_Finalize();
    }
};

static const Session session;

int main() {
    using Waves = std::vector<std::complex<double>>;
    const int length = 1000;
    Waves waves(length, {1.0 * session.rank, 2.0});
    MPI_Bcast(waves.data(), length, MPI_CXX_DOUBLE_COMPLEX, 1, MPI_COMM_WORLD);
    MPI_Allreduce(MPI_IN_PLACE, waves.data(), length, MPI_CXX_DOUBLE_COMPLEX, MPI_SUM,
                  MPI_COMM_WORLD);
    if (waves != Waves(length, {1.0 * session.ranks, 2.0 * session.ranks}))
        throw std::runtime_error("wrong complex sum");

    bool flags[] = {false, session.rank == 1};
    MPI_Allreduce(MPI_IN_PLACE, flags, 2, MPI_CXX_BOOL, MPI_LOR, MPI_COMM_WORLD);
    if (flags[0] || !flags[1])
        throw std::runtime_error("wrong logical or");
}
