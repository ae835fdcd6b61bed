/* A catalog's own copy of a table's columns and options. */
#ifndef PMAINT_COMMIT_CATALOG_ENTRY_H
#define PMAINT_COMMIT_CATALOG_ENTRY_H

#include "table/run.h"

/*
 * Tells the catalog that `former` is no longer the newest schema. Paimon's readers and writers go
 * by the files, so the catalog's failure is a warning.
 */
pmaint_error *pmaint__update_catalog_entry(pmaint_run *run, const pmaint_schema *former);

#endif
