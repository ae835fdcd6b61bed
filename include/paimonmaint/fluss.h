/**
 * What a Fluss cluster knows of its tables. To maintain their lakes, give the same options and
 * `type=fluss` to pmaint_catalog_open(). See docs/fluss.md.
 *
 * A failure names the server. PMAINT_EIO says that none could answer, or that Fluss denies access.
 */
#ifndef PAIMONMAINT_FLUSS_H
#define PAIMONMAINT_FLUSS_H

#include "common.h"

typedef struct pmaint_fluss pmaint_fluss;

/**
 * Opens a connection, which any number of threads may share. It contacts nothing yet: each call
 * reaches a server that answers, and logs in if it must.
 *
 * @param options `bootstrap.servers`, and Fluss's `client.*` options; copied.
 * @return PMAINT_EUNSUPPORTED for a security protocol other than SASL PLAIN, and in a build
 *         without protobuf-c.
 */
PMAINT_API pmaint_status pmaint_fluss_open(pmaint_fluss **out, pmaint_context *context,
                                           const pmaint_properties *options, pmaint_error **err);

/** Closes a connection. Free it before its context. */
PMAINT_API void pmaint_fluss_free(pmaint_fluss *fluss);

/** A row for each database, in the column `database`, sorted. */
PMAINT_API pmaint_status pmaint_fluss_list_databases(pmaint_result **out, pmaint_fluss *fluss,
                                                     pmaint_call *call, pmaint_error **err);

/** A row for each table, with a lake or without, in the column `table`, sorted. */
PMAINT_API pmaint_status pmaint_fluss_list_tables(pmaint_result **out, pmaint_fluss *fluss,
                                                  const char *database, pmaint_call *call,
                                                  pmaint_error **err);

/**
 * A table's current schema, or PMAINT_ENOTFOUND. `table` is Fluss's own name, without `$lake`.
 *
 * The one row has: `table_id`; `schema_id`; `fields`, `partition_keys`, `primary_keys`,
 * `bucket_keys`, `options` and `custom_options` in Fluss's JSON; `bucket_count`; `comment`;
 * `create_time`; `update_time`.
 */
PMAINT_API pmaint_status pmaint_fluss_get_schema(pmaint_result **out, pmaint_fluss *fluss,
                                                 const char *database, const char *table,
                                                 pmaint_call *call, pmaint_error **err);

/** For pmaint_fluss_get_lake_snapshot(): the one that was tiered last. */
#define PMAINT_FLUSS_LATEST (-1)
/** The one that union reads open. With deletion vectors it is older than the latest. */
#define PMAINT_FLUSS_READABLE (-2)

/**
 * A Paimon snapshot that Fluss has on record, and how far it holds each bucket's log.
 *
 * The totals are `snapshot_id` and `table_id`. A row has `partition_id`, `partition_name`, `bucket`
 * and `log_offset`, of which Fluss can leave out all but `bucket`. Rows are sorted.
 *
 * @param id A snapshot's id, PMAINT_FLUSS_LATEST or PMAINT_FLUSS_READABLE.
 * @return PMAINT_ENOTFOUND if Fluss has no such table or snapshot.
 */
PMAINT_API pmaint_status pmaint_fluss_get_lake_snapshot(pmaint_result **out, pmaint_fluss *fluss,
                                                        const char *database, const char *table,
                                                        int64_t id, pmaint_call *call,
                                                        pmaint_error **err);

#endif
