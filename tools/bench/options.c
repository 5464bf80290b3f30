#include "tools/bench/options.h"

#include "tools/bench/collectives.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

const char OPTIONS_HELP[] =
    "Usage: mpirun -np N collshim-bench [OPTION...] [COLLECTIVE:BYTES[:RANKS]...]\n"
    "Times MPI collectives. It is an ordinary MPI program: preload the shim to time the shim.\n"
    "The input is rewritten before every call and the root rotates. A batch counts as its\n"
    "slowest rank, a cell as its median batch, and each cell's result is checked.\n"
    "Cells named one by one, such as bcast:4K, replace the table of collectives and sizes.\n"
    "With RANKS, the world is divided into groups of that size for the cell.\n"
    "\n"
    "  --collectives LIST  bcast,reduce,allreduce,allgather,alltoall,gather,scatter,barrier\n"
    "                      (the default), allgatherv,alltoallv,gatherv,scatterv,reduce_scatter,\n"
    "                      reduce_scatter_block,alltoallw,scan,exscan, and on a ring\n"
    "                      neighbor_allgather(v) and neighbor_alltoall(v,w); or all. Names such "
    "as\n"
    "                      ibcast and bcast_init start a call and wait for it; the second has root "
    "0\n"
    "  --sizes LIST        bytes of one rank's block, rounded up to whole elements, at most 1G\n"
    "                      (8,256,4K,64K,1M,16M); blocks of a v-form are 1.5 and 0.5 times that\n"
    "  --seconds S         time to spend on a cell (0.1); slow cells still get 3 batches\n"
    "  --batches N         batches in a cell (9)\n"
    "  --calls N           exactly N calls a batch, with no warm-up and no time budget\n"
    "  --json              a JSON object a line, with each batch's seconds per call\n"
    "\n"
    "  --comm KIND         world; sub or strided (groups of consecutive or of evenly spaced\n"
    "                      ranks, all busy at once); inter (bcast from one half to the other);\n"
    "                      short (split, one call, free); first (a communicator's first call)\n"
    "  --comm-size N       ranks in a group (half of the world); implies --comm sub\n"
    "  --type KIND         double; vector (every other double); struct (a double and an int);\n"
    "                      fresh (a vector made and freed for each call)\n"
    "  --op KIND           sum; user (as derived types need); ordered (user, non-commutative)\n"
    "  --offset N          start the buffers N bytes into a page (default: each batch differs)\n"
    "  --in-place          pass MPI_IN_PLACE\n"
    "  --threads           ask for MPI_THREAD_MULTIPLE\n"
    "  --late N            the last rank arrives N microseconds late for every call\n"
    "  --isolate           start each call on all ranks together, so that calls cannot overlap\n"
    "  --unchecked         neither write nor check data (for simulations that share buffers)\n"
    "\n"
    "Exit status: 0, 1 for a wrong result, 2 for a bad command line.\n"
    "Example: mpirun -np 4 collshim-bench --collectives bcast,allreduce --sizes 8,64K\n";

enum { DEFAULT_COLLECTIVES = 8, MAX_BYTES = 1 << 30, MAX_NUMBER = 1000000000 };

static void refuse(Options *options, const char *name, const char *word, const char *wanted) {
    if (!options->error[0])
        snprintf(options->error, sizeof options->error, "%s: '%.60s' is not %s", name, word,
                 wanted);
}

static int parse_number(Options *options, const char *name, const char *word, int most) {
    char *end;
    long number = strtol(word, &end, 10);
    if (!*end && number >= 1 && number <= most)
        return (int)number;
    char wanted[64];
    snprintf(wanted, sizeof wanted, "a whole number from 1 to %d", most);
    refuse(options, name, word, wanted);
    return 1;
}

/* The position of `word` among `choices`, which read "one of: a b c". */
static int parse_choice(Options *options, const char *name, const char *word, const char *choices) {
    const char *choice = strchr(choices, ':') + 1;
    for (int position = 0; *choice++; position++) {
        size_t length = strcspn(choice, " ");
        if (length == strlen(word) && !strncasecmp(choice, word, length))
            return position;
        choice += length;
    }
    refuse(options, name, word, choices);
    return 0;
}

static int parse_size(Options *options, const char *word) {
    static const char *const UNITS[] = {"", "B", "K", "KiB", "M", "MiB", "G", "GiB"};
    char *unit;
    long number = strtol(word, &unit, 10);
    for (int i = 0; i < (int)(sizeof UNITS / sizeof *UNITS); i++) {
        int shift = 10 * (i / 2);
        if (unit != word && !strcasecmp(unit, UNITS[i]) && number >= 0 &&
            number <= MAX_BYTES >> shift)
            return (int)number << shift;
    }
    refuse(options, "size", word, "from 0 to 1G, such as 256, 4K or 16M");
    return 0;
}

static int parse_collective(Options *options, const char *word) {
    for (int i = COLLECTIVE_COUNT; i < FORM_COUNT * COLLECTIVE_COUNT; i++)
        if (!strcmp(word,
                    collective_name(&COLLECTIVES[i % COLLECTIVE_COUNT], i / COLLECTIVE_COUNT).text))
            return i;
    char choices[320] = "one of:";
    for (int i = 0; i < COLLECTIVE_COUNT; i++) {
        size_t used = strlen(choices);
        snprintf(choices + used, sizeof choices - used, " %s", COLLECTIVES[i].name);
    }
    return parse_choice(options, "collective", word, choices);
}

/* Returns the number of items. */
static int parse_list(Options *options, const char *list, int *items,
                      int (*parse)(Options *, const char *)) {
    for (int count = 0; count < MAX_LIST;) {
        char word[64];
        int length = (int)strcspn(list, ",");
        snprintf(word, sizeof word, "%.*s", length, list);
        items[count++] = parse(options, word);
        if (!list[length])
            return count;
        list += length + 1;
    }
    refuse(options, "a list is too long", list, "among its first 128 items");
    return 0;
}

static void add_cell(Options *options, Request cell) {
    if (COLLECTIVES[cell.collective % COLLECTIVE_COUNT].shape & NO_DATA)
        cell.bytes = 0;
    if (options->cell_count < MAX_CELLS)
        options->cells[options->cell_count++] = cell;
    else
        snprintf(options->error, sizeof options->error, "more than %d cells", MAX_CELLS);
}

static void parse_cell(Options *options, const char *word) {
    char name[64], bytes[64], ranks[64];
    int fields = sscanf(word, "%63[^:]:%63[^:]:%63s", name, bytes, ranks);
    if (fields < 2) {
        refuse(options, "command line", word, "a cell such as bcast:4K; see --help");
        return;
    }
    Request cell = {.collective = parse_collective(options, name),
                    .bytes = parse_size(options, bytes)};
    if (fields == 3)
        cell.comm_size = parse_number(options, word, ranks, MAX_NUMBER);
    add_cell(options, cell);
}

static void add_table(Options *options) {
    for (int i = 0; i < options->collective_count; i++) {
        int collective = options->collectives[i];
        int sizes =
            COLLECTIVES[collective % COLLECTIVE_COUNT].shape & NO_DATA ? 1 : options->size_count;
        for (int size = 0; size < sizes; size++)
            add_cell(options, (Request){collective, options->sizes[size], 0});
    }
}

static void choose_first_collectives(Options *options, int count) {
    options->collective_count = count;
    for (int i = 0; i < count; i++)
        options->collectives[i] = i;
}

static bool parse_flag(Options *options, const char *name) {
    const struct {
        const char *name;
        bool *value;
    } flags[] = {{"--in-place", &options->in_place},
                 {"--threads", &options->threads},
                 {"--isolate", &options->isolate},
                 {"--unchecked", &options->unchecked},
                 {"--json", &options->json},
                 {"--help", &options->help},
                 {"-h", &options->help}};
    for (size_t i = 0; i < sizeof flags / sizeof *flags; i++)
        if (!strcmp(name, flags[i].name))
            return *flags[i].value = true;
    return false;
}

static void parse_setting(Options *options, const char *name, const char *value) {
    if (!strcmp(name, "--collectives")) {
        if (!strcmp(value, "all"))
            choose_first_collectives(options, COLLECTIVE_COUNT);
        else
            options->collective_count =
                parse_list(options, value, options->collectives, parse_collective);
    } else if (!strcmp(name, "--sizes")) {
        options->size_count = parse_list(options, value, options->sizes, parse_size);
    } else if (!strcmp(name, "--seconds")) {
        char *end;
        options->seconds = strtod(value, &end);
        if (*end || !(options->seconds > 0 && options->seconds <= 3600))
            refuse(options, name, value, "a number above 0 and up to 3600");
    } else if (!strcmp(name, "--batches")) {
        options->batches = parse_number(options, name, value, MAX_BATCHES);
    } else if (!strcmp(name, "--calls")) {
        options->calls = parse_number(options, name, value, MAX_NUMBER);
    } else if (!strcmp(name, "--offset")) {
        options->offset = parse_size(options, value);
        if (options->offset >= PAGE_BYTES || options->offset % 8)
            refuse(options, name, value, "a multiple of 8 below 4096");
    } else if (!strcmp(name, "--late")) {
        options->late_microseconds = parse_number(options, name, value, MAX_NUMBER);
    } else if (!strcmp(name, "--comm-size")) {
        options->comm_size = parse_number(options, name, value, MAX_NUMBER);
    } else if (!strcmp(name, "--comm")) {
        options->comm =
            parse_choice(options, name, value, "one of: world sub strided inter short first");
    } else if (!strcmp(name, "--type")) {
        options->type = parse_choice(options, name, value, "one of: double vector struct fresh");
    } else if (!strcmp(name, "--op")) {
        options->op = parse_choice(options, name, value, "one of: sum user ordered");
    } else {
        refuse(options, "command line", name, "an option; see --help");
    }
}

void options_parse(Options *options, int argc, char **argv) {
    *options = (Options){.seconds = 0.1, .batches = 9, .offset = -1};
    parse_setting(options, "--sizes", "8,256,4K,64K,1M,16M");
    for (int i = 1; i < argc; i++) {
        const char *word = argv[i];
        if (word[0] != '-')
            parse_cell(options, word);
        else if (!parse_flag(options, word))
            parse_setting(options, word, ++i < argc ? argv[i] : "");
    }
    if (!options->collective_count)
        choose_first_collectives(options, options->comm == COMM_INTER ? 1 : DEFAULT_COLLECTIVES);
    if (!options->cell_count)
        add_table(options);
    for (Request *cell = options->cells; cell < options->cells + options->cell_count; cell++)
        if (!cell->comm_size)
            cell->comm_size = options->comm_size;
    if (options->type != TYPE_DOUBLE && options->op == OP_SUM)
        options->op = OP_USER;
}

void options_check(Options *options, int ranks) {
    if (options->comm == COMM_INTER && ranks < 2)
        refuse(options, "--comm", "inter", "possible with one rank");
    for (const Request *cell = options->cells; cell < options->cells + options->cell_count;
         cell++) {
        const Collective *collective = &COLLECTIVES[cell->collective % COLLECTIVE_COUNT];
        bool is_persistent = cell->collective / COLLECTIVE_COUNT == FORM_PERSISTENT;
        char size[16];
        snprintf(size, sizeof size, "%d", cell->comm_size);
        if (cell->comm_size > ranks)
            refuse(options, "group size", size, "within the size of the job");
        if (cell->comm_size && options->comm >= COMM_INTER)
            refuse(options, "group size", size, "for this --comm: only sub and strided take one");
        if (options->comm == COMM_INTER && !(collective->shape & ONE_BUFFER))
            refuse(options, "--comm inter", collective->name, "timed on it: only bcast is");
        if (is_persistent && !HAS_PERSISTENT)
            refuse(options, "collective", collective->name, "persistent in this MPI library");
        if ((is_persistent || (collective->shape & RING)) &&
            (options->comm >= COMM_SHORT || options->type == TYPE_FRESH))
            refuse(options, "collective", collective->name, "timed in this form with new objects");
        if ((collective->shape & RING) && options->in_place)
            refuse(options, "collective", collective->name, "possible in place");
    }
}
