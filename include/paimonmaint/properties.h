/** An ordered map of strings: catalog options, table options, a procedure's arguments. */
#ifndef PAIMONMAINT_PROPERTIES_H
#define PAIMONMAINT_PROPERTIES_H

#include "common.h"

/** An empty map. */
PMAINT_API pmaint_status pmaint_properties_new(pmaint_properties **out, pmaint_error **err);

/** Frees a map, and the strings that it gave. */
PMAINT_API void pmaint_properties_free(pmaint_properties *properties);

/** Copies both strings. A key that is set again keeps its place. */
PMAINT_API pmaint_status pmaint_properties_set(pmaint_properties *properties, const char *key,
                                               const char *value, pmaint_error **err);

/** The value of a key, or NULL if it is not set. The readers take a NULL map as an empty one. */
PMAINT_API const char *pmaint_properties_get(const pmaint_properties *properties, const char *key);

/** The number of keys. */
PMAINT_API size_t pmaint_properties_count(const pmaint_properties *properties);

/** A key by its place, counted from 0. NULL past the end. */
PMAINT_API const char *pmaint_properties_key(const pmaint_properties *properties, size_t index);

/** The value of that key. NULL past the end. */
PMAINT_API const char *pmaint_properties_value(const pmaint_properties *properties, size_t index);

/**
 * Whether these `size` bytes hold a word such as `password` or `access-key`, in any case. The
 * library never shows the value of such a key. Later releases may know more words.
 */
PMAINT_API int pmaint_key_sounds_secret(const char *key, size_t size);

#endif
