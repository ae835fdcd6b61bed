/* The metastore's list of a table's partitions. */
#ifndef PMAINT_CATALOG_HIVE_PARTITIONS_H
#define PMAINT_CATALOG_HIVE_PARTITIONS_H

#include "base/properties.h"
#include "paimonmaint/sys/catalog.h"

/* The name by which Hive knows a partition. Its escaping is not quite that of a directory. */
pmaint_error *pmaint__hive_partition_name(const char **out, const pmaint_properties *values,
                                          apr_pool_t *pool);

/* The keys and values of such a name. PMAINT_ECORRUPT if it is none. */
pmaint_error *pmaint__hive_partition_parse(pmaint_properties **out, const char *name,
                                           apr_pool_t *pool);

/* Members of the catalog's vtable. `self` is a pmaint_hive. */
pmaint_error *pmaint__hive_partitions_changed(void *self, const pmaint_catalog_table *table,
                                              const pmaint_properties *const *added,
                                              size_t added_count,
                                              const pmaint_properties *const *dropped,
                                              size_t dropped_count);
pmaint_error *pmaint__hive_list_partitions(void *self, const pmaint_catalog_table *table,
                                           pmaint_partition_fn visit, void *payload);

#endif
