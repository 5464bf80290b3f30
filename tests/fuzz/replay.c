/* Runs a fuzz target on files, without libFuzzer. A file whose name starts with "bad-" must be
 * refused, and any other accepted. */
#include "tests/fuzz/support.h"

#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv) {
    fuzz_require(argc > 1, "no input files");
    for (int i = 1; i < argc; i++) {
        fprintf(stderr, "%s\n", argv[i]);
        Problem problem = {0};
        char *text = text_read_file(argv[i], &problem);
        fuzz_require(text, problem.text);
        bool bad = strncmp(basename(argv[i]), "bad-", 4) == 0;
        fuzz_require(fuzz_text(text) != bad, bad ? "it was accepted" : "it was refused");
        free(text);
    }
    return EXIT_SUCCESS;
}
