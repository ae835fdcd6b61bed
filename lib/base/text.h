/* Strings and byte ranges. Nothing here depends on the locale. */
#ifndef PMAINT_BASE_TEXT_H
#define PMAINT_BASE_TEXT_H

#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

#include "base/pool.h"

/* Borrowed bytes, not terminated. NULL data is a null value, which differs from an empty one. */
typedef struct pmaint_bytes {
    const char *data;
    size_t size;
} pmaint_bytes;

/* The arguments of "%.*s". */
#define PMAINT_SHOW(bytes) (int)(bytes).size, (bytes).data

typedef PMAINT_VECTOR(const char *) pmaint_strings;
typedef PMAINT_VECTOR(int64_t) pmaint_ids;

/* Bytes being built. The items are always followed by a NUL, once anything has been appended. */
typedef PMAINT_VECTOR(char) pmaint_buffer;

static inline pmaint_bytes pmaint__bytes(const char *text)
{
    return (pmaint_bytes){text, text ? strlen(text) : 0};
}

static inline bool pmaint__bytes_equal(pmaint_bytes a, pmaint_bytes b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static inline bool pmaint__equal(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

bool pmaint__equal_ignoring_case(const char *a, const char *b);

/* What follows `prefix`, or NULL if `text` does not start with it. */
const char *pmaint__after_prefix(const char *text, const char *prefix);
bool pmaint__ends_with(const char *text, const char *suffix);

/* Without ASCII blanks and line ends on either side. */
pmaint_bytes pmaint__trim(pmaint_bytes text);

static inline bool pmaint__is_blank(const char *text)
{
    return !text || !pmaint__trim(pmaint__bytes(text)).size;
}

/* An optional minus and decimal digits, and nothing else. False on overflow. */
bool pmaint__parse_integer(int64_t *out, pmaint_bytes text);

/* Copies are terminated. A null stays null. */
pmaint_error *pmaint__copy(const char **out, pmaint_bytes bytes, apr_pool_t *pool);
pmaint_error *pmaint__copy_text(const char **out, const char *text, apr_pool_t *pool);
pmaint_error *pmaint__copy_bytes(pmaint_bytes *out, pmaint_bytes bytes, apr_pool_t *pool);

/* Frees an error that is no failure of the caller, and keeps what it says. */
pmaint_error *pmaint__keep_message(const char **out, pmaint_error *error, apr_pool_t *pool);

pmaint_error *pmaint__format(const char **out, apr_pool_t *pool, const char *format, ...)
    PMAINT_PRINTF(3, 4);
pmaint_error *pmaint__vformat(const char **out, apr_pool_t *pool, const char *format,
                              va_list arguments) PMAINT_PRINTF(3, 0);

pmaint_error *pmaint__append(pmaint_buffer *buffer, pmaint_bytes bytes, apr_pool_t *pool);
pmaint_error *pmaint__append_format(pmaint_buffer *buffer, apr_pool_t *pool, const char *format,
                                    ...) PMAINT_PRINTF(3, 4);

static inline const char *pmaint__buffer_text(const pmaint_buffer *buffer)
{
    return buffer->count ? buffer->items : "";
}

/* The trimmed parts of `text`, empty ones included. */
pmaint_error *pmaint__split(pmaint_strings *out, const char *text, char separator,
                            apr_pool_t *pool);
pmaint_error *pmaint__join(const char **out, const pmaint_strings *parts, const char *separator,
                           apr_pool_t *pool);

/* A command that ends in a flag, and then `name` as a shell takes it. */
pmaint_error *pmaint__with_shell_word(const char **out, const char *command, const char *name,
                                      apr_pool_t *pool);

bool pmaint__strings_contain(const pmaint_strings *strings, const char *text);
void pmaint__strings_sort(pmaint_strings *strings);
void pmaint__ids_sort(pmaint_ids *ids);

/* Single-character edits between two words, ignoring case; SIZE_MAX if either is very long. */
size_t pmaint__edit_distance(const char *a, const char *b);

/* Whether the text holds a UUID with more around it, as the names of Paimon's files do. */
bool pmaint__looks_like_file_name(pmaint_bytes text);

#define PMAINT_UUID_SIZE 37

/* A random UUID, as text. */
pmaint_error *pmaint__uuid(char out[PMAINT_UUID_SIZE]);

#endif
