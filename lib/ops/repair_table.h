/* The part of `repair` that brings one table's entry and partitions in step with its files. */
#ifndef PMAINT_OPS_REPAIR_TABLE_H
#define PMAINT_OPS_REPAIR_TABLE_H

#include "catalog/catalog.h"

/* Adds its changes and warnings to `result`, also when it fails. */
pmaint_error *pmaint__repair_table(pmaint_result *result, pmaint_catalog *catalog,
                                   const char *database, const char *name, const char *path,
                                   const pmaint_call *call);

#endif
