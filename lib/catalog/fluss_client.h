/*
 * Requests to a Fluss cluster. Any number of threads may share a client, each with its own pool.
 * An error names the server. PMAINT_ENOTFOUND is for a database or table that Fluss does not have.
 */
#ifndef PMAINT_CATALOG_FLUSS_CLIENT_H
#define PMAINT_CATALOG_FLUSS_CLIENT_H

#include "catalog/fluss_table.h"
#include "paimonmaint/fluss.h"

typedef struct pmaint_fluss_client pmaint_fluss_client;

typedef struct pmaint_fluss_name {
    const char *database;
    const char *table;
} pmaint_fluss_name;

/* What Fluss leaves out is PMAINT_ABSENT, or NULL. */
typedef struct pmaint_fluss_bucket {
    int64_t partition_id;
    const char *partition_name;
    int64_t bucket;
    int64_t log_offset;
} pmaint_fluss_bucket;

typedef struct pmaint_lake_snapshot {
    int64_t id; /* PMAINT_ABSENT, and nothing else, if Fluss has no such snapshot. */
    int64_t table_id;
    PMAINT_VECTOR(pmaint_fluss_bucket) buckets;
} pmaint_lake_snapshot;

/* Checks the options, and contacts nothing. Lasts as long as `pool`. */
pmaint_error *pmaint__fluss_client_create(pmaint_fluss_client **out,
                                          const pmaint_properties *options, apr_pool_t *pool);

/* "Fluss at host:9123". */
const char *pmaint__fluss_label(const pmaint_fluss_client *client);

/* The tables of `database`, or the databases if it is NULL. Sorted. */
pmaint_error *pmaint__fluss_list(pmaint_strings *out, pmaint_fluss_client *client,
                                 const char *database, apr_pool_t *pool);

pmaint_error *pmaint__fluss_get_table(pmaint_fluss_table *out, pmaint_fluss_client *client,
                                      pmaint_fluss_name name, apr_pool_t *pool);

/* Requests that are sent before any reply is read must fit into the buffers on their way. */
#define PMAINT_FLUSS_MOST_AT_ONCE 64

/*
 * Asks for `count` snapshots in one round trip, each by its id, PMAINT_FLUSS_LATEST or
 * PMAINT_FLUSS_READABLE. Fluss 0.8 answers every one with the latest.
 */
pmaint_error *pmaint__fluss_get_snapshots(pmaint_lake_snapshot *out, pmaint_fluss_client *client,
                                          pmaint_fluss_name name, const int64_t *ids, size_t count,
                                          apr_pool_t *pool);

#endif
