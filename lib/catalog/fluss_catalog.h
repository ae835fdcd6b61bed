/* The catalog of a Fluss cluster. It refers each table with a lake to the Paimon catalog of that.
 */
#ifndef PMAINT_CATALOG_FLUSS_CATALOG_H
#define PMAINT_CATALOG_FLUSS_CATALOG_H

#include "paimonmaint/sys/catalog.h"

/* The option `type` of such a catalog, and its name among the metastores. */
#define PMAINT_FLUSS_TYPE "fluss"
#define PMAINT_FLUSS_DEFAULT_DATABASE "fluss"

extern const pmaint_catalog_type pmaint__fluss_catalog;

#endif
