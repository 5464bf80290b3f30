/* Looks like a GPU's driver library to anyone who searches the process for one. */
int cuInit(unsigned flags) {
    return (int)flags;
}
