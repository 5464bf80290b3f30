/* A serial program or plug-in that is linked to stubs.c, and probes for a function they lack. */
__attribute__((weak)) int MPI_Finalize(void);
int MPI_Init(int *argc, char ***argv);
int MPI_Allreduce(const long *in, long *out, int count, int type, int op, int comm);

int main(void) {
    long in = 10000, out = 0;
    int codes = MPI_Init(0, 0) + MPI_Allreduce(&in, &out, 1, 20, 300, 4000);
    if (PROBES && MPI_Finalize)
        return MPI_Finalize();
    return codes == 2 * STUB_CODE && out == 14321 ? 0 : 1;
}
