/* Telling UTF-8 from other bytes. */
#ifndef PMAINT_BASE_UTF8_H
#define PMAINT_BASE_UTF8_H

#include "base/text.h"

/* How many bytes Java's decoder takes for the next character, or for the next replacement. */
size_t pmaint__measure_character(bool *valid, const unsigned char *at, size_t left);

bool pmaint__is_utf8(pmaint_bytes bytes);

/* Whether it is UTF-8 without a control character. */
bool pmaint__is_printable(pmaint_bytes bytes);

typedef struct pmaint_excerpt {
    char text[256];
} pmaint_excerpt;

/* A stranger's text, fit for a message: the start of its first line, with `?` for what is not. */
pmaint_excerpt pmaint__excerpt(pmaint_bytes bytes);

#endif
