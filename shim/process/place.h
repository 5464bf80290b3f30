/* Describes an address of code so that another process can look it up. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Plain data, so that it can travel. */
typedef struct {
    char object[1024];  /* the absolute path of the program or library */
    char build_id[48];  /* in hex; may be empty */
    char function[256]; /* empty unless the object exports it */
    uint64_t offset;    /* as the object's own symbols count */
} CodePlace;

/* False for an address in no object. */
bool place_find(const void *address, CodePlace *place);
