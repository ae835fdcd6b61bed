/* The metastore's exclusive lock on a table, which Java's Hive catalog takes around a commit. */
#ifndef PMAINT_CATALOG_HIVE_LOCK_H
#define PMAINT_CATALOG_HIVE_LOCK_H

#include "paimonmaint/sys/catalog.h"

/* Members of the catalog's vtable. `self` is a pmaint_hive. */
pmaint_error *pmaint__hive_lock(void *self, const pmaint_catalog_table *table, void **out);
pmaint_error *pmaint__hive_confirm_lock(void *self, void *lock);
pmaint_error *pmaint__hive_unlock(void *self, void *held);

#endif
