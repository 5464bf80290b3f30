/* What a serial program brings in place of an MPI library, with handles of its own kind. */
int MPI_Init(int *argc, char ***argv) {
    return argc || argv ? 1 : STUB_CODE;
}

int MPI_Allreduce(const long *in, long *out, int count, int type, int op, int comm) {
    *out = *in + count + type + op + comm;
    return STUB_CODE;
}
