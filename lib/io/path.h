/* Paths in the form that a FileIO takes (see sys/fileio.h). */
#ifndef PMAINT_IO_PATH_H
#define PMAINT_IO_PATH_H

#include "base/text.h"

/*
 * A path or URI as a person types it. The scheme becomes lower case, `file:` is dropped, a relative
 * path is made absolute, and `.`, `..` and repeated slashes are resolved. A URI with a password
 * is refused without being quoted, so every path is safe to print.
 */
pmaint_error *pmaint__path_normalize(const char **out, const char *text, apr_pool_t *pool);

/* The same for a URI that a table stores, where a relative path or `..` is PMAINT_ECORRUPT. */
pmaint_error *pmaint__path_from_table(const char **out, pmaint_bytes uri, apr_pool_t *pool);

pmaint_error *pmaint__path_join(const char **out, const char *directory, const char *name,
                                apr_pool_t *pool);

/* What follows the last slash, or all of it. */
pmaint_bytes pmaint__path_name(pmaint_bytes path);

/* What precedes the last slash. Empty if there is none. */
pmaint_bytes pmaint__path_parent(pmaint_bytes path);

/* The rest of `path` below `directory`, matching whole segments; NULL if it is not below it. */
const char *pmaint__path_below(const char *path, const char *directory);

/*
 * Whether two normalised paths are equal, but for a default authority or port (`hdfs:///w`,
 * `hdfs://nn/w`, `hdfs://nn:8020/w`), or the spelling of S3's scheme.
 */
bool pmaint__same_place(const char *a, const char *b);

/* The length of the scheme that `text` starts with, up to its colon; 0 if there is none. */
size_t pmaint__path_scheme_length(const char *text);

/* Whether `name` is one segment that stays inside its directory. */
bool pmaint__path_is_segment(pmaint_bytes name);

/* Hadoop keeps `.<name>.crc` beside a file, and it goes when the file does. That name, or null. */
pmaint_bytes pmaint__checksum_owner(const char *name);

#endif
