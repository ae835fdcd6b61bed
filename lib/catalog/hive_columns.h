/* A table's columns, as Java's Hive catalog registers them. */
#ifndef PMAINT_CATALOG_HIVE_COLUMNS_H
#define PMAINT_CATALOG_HIVE_COLUMNS_H

#include "catalog/thrift.h"
#include "format/schema.h"

typedef struct pmaint_hive_column {
    const char *name;
    const char *type;
    const char *hive2_type; /* Hive 2 has no timestamp with a local time zone. */
    const char *comment;    /* Or NULL. */
} pmaint_hive_column;

typedef PMAINT_VECTOR(pmaint_hive_column) pmaint_hive_columns;

/* PMAINT_EUNSUPPORTED for a type that Hive has no name for. */
pmaint_error *pmaint__hive_columns(pmaint_hive_columns *columns, pmaint_hive_columns *keys,
                                   const pmaint_schema *schema, apr_pool_t *pool);

void pmaint__hive_put_columns(pmaint_thrift_writer *to, int id, const pmaint_hive_columns *columns);

/* Whether the metastore's list has these names, in any case; or also their types and comments. */
bool pmaint__hive_has_names(const pmaint_thrift *list, const pmaint_hive_columns *columns);
bool pmaint__hive_has_columns(const pmaint_thrift *list, const pmaint_hive_columns *columns);

#endif
