#include "shim/report/row.h"

#include "base/memory.h"

#include <string.h>

enum { MOST_SAMPLES = 512, MOST_HALVINGS = 63 };

void row_halve_samples(Row *row) {
    int kept = 0;
    row->halvings += row->halvings < MOST_HALVINGS;
    for (int index = 0; index < row->sample_count; index++)
        if (row_wants(row, row->samples[index].id))
            row->samples[kept++] = row->samples[index];
    row->sample_count = kept;
}

void row_add_sample(Row *row, const Sample *sample) {
    if (row->sample_count == MOST_SAMPLES)
        return;
    if (!row->halvings)
        row->samples = array_grow(row->samples, row->sample_count, sizeof *sample);
    row->samples[row->sample_count++] = *sample;
    while (row->sample_count == MOST_SAMPLES && row->halvings < MOST_HALVINGS)
        row_halve_samples(row);
}

int row_compare(const void *a, const void *b) {
    const RowKey *left = a, *right = b;
    int differences[] = {left->event - right->event, left->form - right->form,
                         (int)(right->ranks - left->ranks)};
    for (int index = 0; index < LENGTH(differences); index++)
        if (differences[index])
            return differences[index];
    return memcmp(left, right, sizeof *left);
}

const char *event_name(int event, Form form) {
    static const char *const names[] = {
        "comm_split",        "comm_split_type",  "comm_dup",       "comm_create",
        "comm_create_group", "cart_create",      "cart_sub",       "graph_create",
        "dist_graph_create", "intercomm_create", "intercomm_merge"};
    if (event < COLLECTIVE_COUNT)
        return collective_name_in(event, form);
    return names[event - COLLECTIVE_COUNT];
}
