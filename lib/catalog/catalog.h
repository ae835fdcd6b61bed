#ifndef PMAINT_CATALOG_CATALOG_H
#define PMAINT_CATALOG_CATALOG_H

#include <pthread.h>

#include "base/context.h"
#include "paimonmaint/catalog.h"
#include "paimonmaint/sys/catalog.h"

struct pmaint_catalog {
    apr_pool_t *pool; /* Only for opening: threads share the catalog. */
    pmaint_context *context;
    const pmaint_catalog_type *type;
    void *self;
    const pmaint_properties *options;

    /* A list of the catalogs that this one has referred to. They stay open as long as it does. */
    pthread_mutex_t referring;
    pmaint_catalog *referred, *next_referred;
};

/* `what` is "database", for instance. */
pmaint_error *pmaint__refuse_blank_name(const char *name, const char *what);

/* The registered name that the options `type` and `metastore` pick. */
pmaint_error *pmaint__catalog_kind(const char **out, const pmaint_properties *options);

/* A row a name: of the tables of `database`, or of the databases if it is NULL. */
pmaint_error *pmaint__listing_create(pmaint_result **out, const char *database,
                                     const pmaint_strings *names);

/* The directory of a table, normalised. `table` has no `$branch_b`. */
pmaint_error *pmaint__catalog_locate(const char **out, pmaint_catalog *catalog,
                                     const char *database, const char *table, apr_pool_t *pool);

/* PMAINT_EUNSUPPORTED unless files alone make a table of this catalog. NULL stands for all. */
pmaint_error *pmaint__catalog_can_place(const pmaint_catalog *catalog, const char *database,
                                        const char *table);

/* The directory that a new table of this name would have. */
pmaint_error *pmaint__catalog_place(const char **out, const pmaint_catalog *catalog,
                                    const char *database, const char *table, apr_pool_t *pool);

/* Registers the kinds that are built in. */
pmaint_error *pmaint__register_builtin_catalogs(pmaint_context *context);

#endif
