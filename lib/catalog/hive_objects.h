/* The metastore's databases and tables: the ids of their fields, and how they are fetched. */
#ifndef PMAINT_CATALOG_HIVE_OBJECTS_H
#define PMAINT_CATALOG_HIVE_OBJECTS_H

#include "catalog/hive_client.h"

enum {
    PMAINT_HIVE_DATABASE_NAME = 1,
    PMAINT_HIVE_DATABASE_LOCATION = 3,
    PMAINT_HIVE_DATABASE_PARAMETERS = 4,
};

enum {
    PMAINT_HIVE_TABLE_NAME = 1,
    PMAINT_HIVE_TABLE_DATABASE = 2,
    PMAINT_HIVE_TABLE_OWNER = 3,
    PMAINT_HIVE_TABLE_CREATED = 4,
    PMAINT_HIVE_TABLE_ACCESSED = 5,
    PMAINT_HIVE_TABLE_RETENTION = 6,
    PMAINT_HIVE_TABLE_STORAGE = 7,
    PMAINT_HIVE_TABLE_PARTITION_KEYS = 8,
    PMAINT_HIVE_TABLE_PARAMETERS = 9,
    PMAINT_HIVE_TABLE_TYPE = 12,
};

enum {
    PMAINT_HIVE_STORAGE_COLUMNS = 1,
    PMAINT_HIVE_STORAGE_LOCATION = 2,
    PMAINT_HIVE_STORAGE_INPUT = 3,
    PMAINT_HIVE_STORAGE_OUTPUT = 4,
    PMAINT_HIVE_STORAGE_SERDE = 7,
};

enum {
    PMAINT_HIVE_COLUMN_NAME = 1,
    PMAINT_HIVE_COLUMN_TYPE = 2,
    PMAINT_HIVE_COLUMN_COMMENT = 3,
};

#define PMAINT_HIVE_INPUT "org.apache.paimon.hive.mapred.PaimonInputFormat"
#define PMAINT_HIVE_OUTPUT "org.apache.paimon.hive.mapred.PaimonOutputFormat"

/* The parameter that holds a location which the server need not be able to reach. */
#define PMAINT_HIVE_LOCATION "paimon_location"

bool pmaint__hive_is_paimon(const pmaint_thrift *table);

/* The directory as the metastore spells it. PMAINT_ECORRUPT if it has none that is sound. */
pmaint_error *pmaint__hive_table_location(const char **out, const pmaint_thrift *table);
pmaint_error *pmaint__hive_database_location(const char **out, const pmaint_thrift *database);

pmaint_error *pmaint__hive_get_database(const pmaint_thrift **out, pmaint_hive *hive,
                                        const char *name, apr_pool_t *pool);

pmaint_error *pmaint__hive_get_any_table(const pmaint_thrift **out, pmaint_hive *hive,
                                         const char *database, const char *name, apr_pool_t *pool);

/* PMAINT_EUNSUPPORTED if the table is not Paimon's. */
pmaint_error *pmaint__hive_get_table(const pmaint_thrift **out, pmaint_hive *hive,
                                     const char *database, const char *name, apr_pool_t *pool);

/* The same, and PMAINT_EREFUSED unless its directory is `path`. */
pmaint_error *pmaint__hive_get_table_at(const pmaint_thrift **out, pmaint_hive *hive,
                                        const char *database, const char *name, const char *path,
                                        apr_pool_t *pool);

/* Calls a method that gives a list of names. They live in the pool of the arguments. */
pmaint_error *pmaint__hive_get_names(pmaint_strings *out, pmaint_hive *hive, const char *method,
                                     const pmaint_thrift_writer *arguments);

pmaint_error *pmaint__hive_all_table_names(pmaint_strings *out, pmaint_hive *hive,
                                           const char *database, apr_pool_t *pool);
pmaint_error *pmaint__hive_database_names(pmaint_strings *out, pmaint_hive *hive, apr_pool_t *pool);

/* Of Paimon's tables only. */
pmaint_error *pmaint__hive_table_names(pmaint_strings *out, pmaint_hive *hive, const char *database,
                                       apr_pool_t *pool);

#endif
