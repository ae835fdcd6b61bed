/* Choosing tables of a catalog by their names. */
#ifndef PMAINT_CATALOG_SELECTION_H
#define PMAINT_CATALOG_SELECTION_H

#include "base/arguments.h"
#include "catalog/catalog.h"
#include "paimonmaint/each_table.h"

typedef struct pmaint_selected {
    const char *database;
    const char *table;
    const char *name;       /* `database.table`. */
    pmaint_error *unlisted; /* If set, this stands for a whole database that cannot be listed. */
} pmaint_selected;

typedef PMAINT_VECTOR(pmaint_selected) pmaint_selection;

/* In the order of their names. A NULL `database` is every one. The errors end with the pool. */
pmaint_error *pmaint__select_tables(pmaint_selection *out, pmaint_catalog *catalog,
                                    const char *database, const pmaint_table_filter *filter,
                                    apr_pool_t *pool);

/* A selection of one table, which lists nothing. */
pmaint_error *pmaint__select_table(pmaint_selection *out, const char *database, const char *table,
                                   apr_pool_t *pool);

/* pmaint_for_each_table() on such a selection. */
pmaint_error *pmaint__for_one_table(pmaint_result **out, pmaint_catalog *catalog,
                                    const char *database, const char *table, pmaint_table_fn work,
                                    void *payload, const pmaint_call *call);

/* From `including_tables` and `excluding_tables`. */
pmaint_table_filter pmaint__filter_of(const pmaint_arguments *arguments);

#endif
