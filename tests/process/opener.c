/* opener local|global LIBRARY...: opens each library in turn, as Python and Julia do, from another
 * folder than it started in, and runs its main(). */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv) {
    int status = chdir("/"), mode = strcmp(argv[1], "global") == 0 ? RTLD_GLOBAL : RTLD_LOCAL;
    for (int index = 2; status == 0 && index < argc; index++) {
        void *library = dlopen(argv[index], RTLD_NOW | mode);
        int (*run)(int, char **) = library ? (int (*)(int, char **))dlsym(library, "main") : NULL;
        if (!run)
            fprintf(stderr, "%s\n", dlerror());
        status = run ? run(1, (char *[]){argv[index], NULL}) : 1;
    }
    return status;
}
