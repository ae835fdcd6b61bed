/* Partitions: from a BinaryRow to a directory, and to a manifest's bounds. */
#ifndef PMAINT_FORMAT_PARTITION_H
#define PMAINT_FORMAT_PARTITION_H

#include "base/calendar.h"
#include "format/binary_row.h"
#include "format/manifest.h"
#include "format/schema.h"

typedef struct pmaint_partitioning {
    pmaint_fields keys;
    bool legacy_names;
    const char *default_name;
    const pmaint_zone *zone; /* The writers'. */
} pmaint_partitioning;

/* A value for each key. Their bytes point into the partition's. */
pmaint_error *pmaint__partition_read(const pmaint_datum **out, const pmaint_fields *keys,
                                     pmaint_bytes partition, apr_pool_t *pool);

/* Whether Java gives a value of this text the default name. */
bool pmaint__is_blank_value(pmaint_bytes text);

/* `k=`, with which the name of each directory of that key begins. */
pmaint_error *pmaint__partition_prefix(const char **out, const pmaint_field *key, apr_pool_t *pool);

/* Appends `k=v/` for one key, escaped, and with the default name for a blank value. */
pmaint_error *pmaint__append_partition_level(pmaint_buffer *path,
                                             const pmaint_partitioning *partitioning, size_t key,
                                             pmaint_bytes text, apr_pool_t *pool);

/*
 * `k=v/k=v/`, exactly as Java names it; empty without keys.
 * PMAINT_EUNSUPPORTED, with the reason, for a name that cannot be computed.
 */
pmaint_error *pmaint__partition_directory(const char **out, const pmaint_partitioning *partitioning,
                                          pmaint_bytes partition, apr_pool_t *pool);

/* Each key with its value as a directory's name has it, but not escaped, and blank if it is. */
pmaint_error *pmaint__partition_values(pmaint_properties **out,
                                       const pmaint_partitioning *partitioning,
                                       pmaint_bytes partition, apr_pool_t *pool);

/* The same, but with the default name for a blank value too, as a metastore lists them. */
pmaint_error *pmaint__partition_listed_values(pmaint_properties **out,
                                              const pmaint_partitioning *partitioning,
                                              pmaint_bytes partition, apr_pool_t *pool);

/* `k=v/k=v/`, from such values. */
pmaint_error *pmaint__directory_of_values(const char **out, const pmaint_properties *values,
                                          apr_pool_t *pool);

/* `k=v, k=v`, as Java shows a partition. */
pmaint_error *pmaint__partition_label(const char **out, const pmaint_partitioning *partitioning,
                                      pmaint_bytes partition, apr_pool_t *pool);

/* False only if `bounds` prove that no entry of the manifest has this partition. */
bool pmaint__partition_may_lie_in(const pmaint_fields *keys, pmaint_bytes partition,
                                  const pmaint_stats *bounds);

#endif
