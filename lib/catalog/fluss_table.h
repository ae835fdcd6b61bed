/* Fluss's description of a table. */
#ifndef PMAINT_CATALOG_FLUSS_TABLE_H
#define PMAINT_CATALOG_FLUSS_TABLE_H

#include "base/properties.h"
#include "base/result.h"

typedef struct pmaint_fluss_table {
    int64_t id;
    int64_t schema_id;
    int64_t created_ms;
    int64_t modified_ms;

    int64_t bucket_count; /* Or PMAINT_ABSENT. */
    const char *comment;  /* Or NULL. */
    pmaint_properties *options;
    struct {
        const char *fields, *partition_keys, *primary_keys, *bucket_keys, *options, *custom_options;
    } json;
} pmaint_fluss_table;

/* Fills all but the first four members, which travel beside the JSON. Or PMAINT_ECORRUPT. */
pmaint_error *pmaint__fluss_parse_table(pmaint_fluss_table *out, pmaint_bytes json,
                                        apr_pool_t *pool);

#endif
