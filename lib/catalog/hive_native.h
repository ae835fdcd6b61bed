/* What a metastore says of a table of any kind, for those who would migrate it. */
#ifndef PMAINT_CATALOG_HIVE_NATIVE_H
#define PMAINT_CATALOG_HIVE_NATIVE_H

#include "catalog/hive_client.h"

typedef struct pmaint_hive_native {
    const char *database, *name; /* As the metastore spells them. */
    const char *folder;          /* Normalised. NULL for a view. */
    bool is_paimon;
    bool is_partitioned;
    pmaint_strings partitions; /* Their names. */
} pmaint_hive_native;

pmaint_error *pmaint__hive_describe(pmaint_hive_native *out, pmaint_hive *hive,
                                    const char *database, const char *name, apr_pool_t *pool);

/* Normalised. One can lie outside the table's folder. */
pmaint_error *pmaint__hive_partition_folders(pmaint_strings *out, pmaint_hive *hive,
                                             const pmaint_hive_native *table, apr_pool_t *pool);

#endif
