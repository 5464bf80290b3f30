/* A serial program or plug-in that is linked to stubs.c. */
int MPI_Init(int *argc, char ***argv);
int MPI_Allreduce(const long *in, long *out, int count, int type, int op, int comm);

int main(void) {
    long in = 10000, out = 0;
    int codes = MPI_Init(0, 0) + MPI_Allreduce(&in, &out, 1, 20, 300, 4000);
    return codes == 141 && out == 14321 ? 0 : 1;
}
