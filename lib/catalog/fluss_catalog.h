/* The catalog of a Fluss cluster. It refers each table to the Paimon catalog of its lake. */
#ifndef PMAINT_CATALOG_FLUSS_CATALOG_H
#define PMAINT_CATALOG_FLUSS_CATALOG_H

#include <stdbool.h>

#include "paimonmaint/sys/catalog.h"

/* The option `type` of such a catalog, and its name among the metastores. */
#define PMAINT_FLUSS_TYPE "fluss"
#define PMAINT_FLUSS_DEFAULT_DATABASE "fluss"

extern const pmaint_catalog_type pmaint__fluss_catalog;

/* A context holds a copy of the type. */
static inline bool pmaint__is_fluss(const pmaint_catalog_type *type)
{
    return type->open == pmaint__fluss_catalog.open;
}

#endif
