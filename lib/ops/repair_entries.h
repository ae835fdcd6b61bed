/* The tables that a catalog has, with their folders, so that `repair` gives none a second name. */
#ifndef PMAINT_OPS_REPAIR_ENTRIES_H
#define PMAINT_OPS_REPAIR_ENTRIES_H

#include "catalog/catalog.h"

typedef struct pmaint_catalog_entry {
    const char *database, *name;
    const char *path; /* NULL if its location is damaged. */
} pmaint_catalog_entry;

typedef PMAINT_VECTOR(pmaint_catalog_entry) pmaint_catalog_entries;

/* Adds the tables of one database, by name. */
pmaint_error *pmaint__entries_of_database(pmaint_catalog_entries *entries, pmaint_catalog *catalog,
                                          const char *database, apr_pool_t *pool);

/* Adds those of all. A database that cannot be listed becomes a warning of `result`. */
pmaint_error *pmaint__entries_of_catalog(pmaint_catalog_entries *entries, pmaint_catalog *catalog,
                                         pmaint_result *result, apr_pool_t *pool);

/* NULL if none has that folder. */
const pmaint_catalog_entry *pmaint__entry_at(const pmaint_catalog_entries *entries,
                                             const char *path);

#endif
