/** A catalog turns names into tables. */
#ifndef PAIMONMAINT_CATALOG_H
#define PAIMONMAINT_CATALOG_H

#include "common.h"

/**
 * Opens a catalog. It creates nothing, and contacts nothing yet.
 *
 * @param options Paimon's catalog options; copied. `metastore` picks the kind. The default,
 *                `filesystem`, needs `warehouse`. `type=fluss` picks a Fluss cluster instead.
 *                Storage options, such as `s3.endpoint`, hold for this catalog alone. Set the
 *                context up first: later changes may not reach it.
 * @return PMAINT_EUNSUPPORTED for a `metastore` that is not registered.
 */
PMAINT_API pmaint_status pmaint_catalog_open(pmaint_catalog **out, pmaint_context *context,
                                             const pmaint_properties *options, pmaint_error **err);

/** Closes a catalog. Free its tables first. */
PMAINT_API void pmaint_catalog_free(pmaint_catalog *catalog);

/** A row for each database, in the column `database`, sorted. */
PMAINT_API pmaint_status pmaint_catalog_list_databases(pmaint_result **out, pmaint_catalog *catalog,
                                                       pmaint_call *call, pmaint_error **err);

/** A row for each table, in the column `table`, sorted. */
PMAINT_API pmaint_status pmaint_catalog_list_tables(pmaint_result **out, pmaint_catalog *catalog,
                                                    const char *database, pmaint_call *call,
                                                    pmaint_error **err);

/**
 * Brings a metastore in step with the files: registers the databases, tables and partitions that it
 * lacks, updates columns and options, and takes partitions that no branch has off its list.
 *
 * It changes no file, and never gives a taken name to another table, or a second name to a folder.
 * Each change is a row (see result.h) of the kind `database`, `table` or `partition`. A table or
 * database that fails is a `failed` row and stops no other; the first failure is returned. The
 * totals are `tables`, and `failed_tables`, which counts those rows.
 *
 * @param database NULL for every database of the catalog's `warehouse`, or without one, of the
 *                 metastore.
 * @param table    NULL for every table of the database.
 * @return PMAINT_EUNSUPPORTED for a catalog that registers nothing, such as `filesystem`.
 */
PMAINT_API pmaint_status pmaint_catalog_repair(pmaint_result **out, pmaint_catalog *catalog,
                                               const char *database, const char *table,
                                               pmaint_call *call, pmaint_error **err);

#endif
