/*
 * A table, and its files. Paths here are relative to the table's directory, or whole for a file
 * outside it; results show them in the same form.
 */
#ifndef PMAINT_TABLE_TABLE_H
#define PMAINT_TABLE_TABLE_H

#include "format/manifest.h"
#include "io/storage.h"
#include "paimonmaint/sys/catalog.h"
#include "paimonmaint/table.h"

#define PMAINT_MAIN "main"

typedef struct pmaint_catalog_link {
    const pmaint_catalog_type *type;
    void *self;
    const pmaint_properties *options; /* The catalog's. */
    const char *database;
    const char *table; /* Without a branch or the catalog's suffix. */
    uint32_t flags;    /* PMAINT_LOCATION_* bits, with those of the referrer. */
    bool is_fluss;     /* The library's own catalog of Fluss, and no host's that looks like it. */
    const struct pmaint_catalog_link *referrer; /* The catalog that was asked, if another. */
} pmaint_catalog_link;

struct pmaint_table {
    apr_pool_t *pool;
    pmaint_context *context;
    const char *location;
    const char *branch;
    const char *name;            /* As results and messages show it. */
    pmaint_catalog_link catalog; /* Zero for a table that was opened by its path. */
    const pmaint_fileio *fileio;
    pmaint_decoder *decoder;
    int64_t partitions_checked_ms; /* When `maintain` last left none overdue; or 0. */
};

/* `branch` is NULL for main. `link` is copied, and can be NULL. */
pmaint_error *pmaint__table_open(pmaint_table **out, pmaint_context *context, const char *location,
                                 const char *branch, const pmaint_catalog_link *link);

/* The catalog and the name by which the table was asked for. */
static inline const pmaint_catalog_link *pmaint__named_in(const pmaint_table *table)
{
    return table->catalog.referrer ? table->catalog.referrer : &table->catalog;
}

/*
 * Splits `t$branch_b`. `*branch` is NULL for a plain name. If `suffix` is given, `$<suffix>` can
 * come before the branch, and stays in `*table`.
 */
pmaint_error *pmaint__split_branch(const char **table, const char **branch, const char *name,
                                   const char *suffix, apr_pool_t *pool);

/* Refuses the name of a tag, branch or consumer, which `what` says, if it cannot be a file's. */
pmaint_error *pmaint__check_name(const char *what, const char *name);

bool pmaint__is_main(const char *branch);

/* A path in the folder of a branch, which for main is the table's. */
pmaint_error *pmaint__in_branch(const char **out, const char *branch, apr_pool_t *pool,
                                const char *format, ...) PMAINT_PRINTF(4, 5);

bool pmaint__is_outside(const char *path);

/* The path as storage takes it. */
pmaint_error *pmaint__resolve(const char **out, const pmaint_table *table, const char *path,
                              apr_pool_t *pool);

pmaint_error *pmaint__table_stat(pmaint_file_info *out, const pmaint_table *table, const char *path,
                                 apr_pool_t *scratch);
pmaint_error *pmaint__table_read(pmaint_bytes *out, const pmaint_table *table, const char *path,
                                 int64_t recorded_size, apr_pool_t *pool);

/* The sorted names in a folder that start with `prefix`, less the prefix. */
pmaint_error *pmaint__list_files(pmaint_strings *out, const pmaint_table *table, const char *folder,
                                 const char *prefix, apr_pool_t *pool);
pmaint_error *pmaint__list_folders(pmaint_strings *out, const pmaint_table *table,
                                   const char *folder, const char *prefix, apr_pool_t *pool);

/*
 * As pmaint__list_files(), at any depth: Java lets a name hold a slash, and then makes a folder.
 * The files of a write in progress, and Hadoop's checksums, are left out.
 */
pmaint_error *pmaint__list_nested(pmaint_strings *out, const pmaint_table *table,
                                  const char *folder, const char *prefix, apr_pool_t *pool);

/* Whether `text` is an id as Paimon writes it in a file's name. */
bool pmaint__parse_id(int64_t *out, const char *text);

/* The ascending ids of the files `<kind>/<kind>-<id>` of a branch: snapshot, changelog or schema.
 */
pmaint_error *pmaint__list_ids(pmaint_ids *out, const pmaint_table *table, const char *branch,
                               const char *kind, apr_pool_t *pool);

#endif
