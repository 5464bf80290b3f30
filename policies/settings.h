/* The COLLSHIM_ variables: what they are, and reading them from an environment. */
#pragma once

#include "policies/rules.h"
#include "topo/survey.h"

typedef struct {
    const char *name, *example, *summary;
} Variable;

/* All but COLLSHIM_BCAST and its like, of which there is one for each collective. */
extern const Variable VARIABLES[];
extern const int VARIABLE_COUNT;

typedef enum { SINGLE_COPY_NEVER, SINGLE_COPY_ALWAYS, SINGLE_COPY_IF_FASTER } SingleCopy;

typedef enum { ADAPT_NEVER, ADAPT_KEEPING_BITS, ADAPT_ALL } Adapt;

enum { OPTION_PATH_BYTES = 4096 };

/* What every rank needs: plain data, so that it can travel. */
typedef struct {
    bool report;  /* calls are counted, for a file or the summary */
    bool summary; /* on standard error */
    bool verbose, verify, reproducible, host_buffers;
    SingleCopy single_copy;
    Adapt adapt;
    uint64_t shm_limit;
    char report_path[OPTION_PATH_BYTES]; /* may be empty */
    char learn_path[OPTION_PATH_BYTES];  /* may be empty */
} Options;

typedef struct {
    Options options;
    Rules rules; /* the user's, in order of precedence */
    bool is_off; /* then there are no other settings, and every call is native */
    const char *witness;
    Hints hints; /* unchecked, and pointing into the environment */
} Settings;

/* `environment` is a NULL-terminated list of NAME=value, in which the first of a name counts and an
 * empty value is none. Unknown COLLSHIM_ names get a warning each on `warnings`, unless that is
 * NULL. Free the settings whether or not this succeeds. */
bool settings_read(Settings *settings, char *const *environment, FILE *warnings, Problem *problem);
void settings_free(Settings *settings);

/* The start-up deadline in seconds. Each rank needs it before it can hear from rank 0. */
bool settings_timeout(char *const *environment, int *seconds, Problem *problem);

/* The known name nearest to `name`, which is `name` itself if that is known. */
enum { VARIABLE_NAME_BYTES = 48 };
char *variable_nearest(const char *name, char nearest[VARIABLE_NAME_BYTES]);

/* Each collective in each form has a variable, such as COLLSHIM_IBCAST. The blocking ones come
 * first. */
enum { CALL_COUNT = FORM_COUNT * COLLECTIVE_COUNT };
char *variable_of_call(int call, char name[VARIABLE_NAME_BYTES]);
