/* Preloading the shim also loads its MPI library into shells, launchers and other bystanders.
 * Where that brings UCX along, UCX takes over SIGHUP and the crash signals as it loads: a hang-up
 * would no longer end the process, and nohup would no longer protect its children. So a program
 * that would not have loaded UCX by itself gets its signals back. */
#include "shim/process/loaded.h"

#include <dlfcn.h>

static const char RESTORE[] = "ucs_debug_disable_signals";

__attribute__((constructor)) static void bystander_restore_signals(void) {
    void (*restore)(void) = (void (*)(void))dlsym(RTLD_DEFAULT, RESTORE);
    if (restore && !loaded_program_links(RESTORE))
        restore();
}
