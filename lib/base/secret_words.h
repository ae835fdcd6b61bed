/* The one list of the words that make an option's value a secret. */
#ifndef PMAINT_BASE_SECRET_WORDS_H
#define PMAINT_BASE_SECRET_WORDS_H

#include "base/text.h"
#include "paimonmaint/properties.h"

/* It reads no further than `size` bytes, or a NUL. */
bool pmaint__starts_with_secret_word(const char *text, size_t size);

#endif
