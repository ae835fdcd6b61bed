/* Entering databases and tables in the metastore, as Java's Hive catalog would have. */
#ifndef PMAINT_CATALOG_HIVE_REGISTER_H
#define PMAINT_CATALOG_HIVE_REGISTER_H

#include "catalog/hive_client.h"
#include "paimonmaint/sys/catalog.h"

pmaint_error *pmaint__hive_register_database(pmaint_hive *hive, const char *name, const char *path,
                                             apr_pool_t *pool);

/* A member of the catalog's vtable. `self` is a pmaint_hive. */
pmaint_error *pmaint__hive_register_table(void *self, const pmaint_catalog_table *table,
                                          const char *schema, uint32_t flags, int32_t *outcome);

#endif
