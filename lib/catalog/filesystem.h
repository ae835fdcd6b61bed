/* The catalog that keeps a table at `<warehouse>/<database>.db/<table>`. */
#ifndef PMAINT_CATALOG_FILESYSTEM_H
#define PMAINT_CATALOG_FILESYSTEM_H

#include "base/text.h"
#include "paimonmaint/sys/catalog.h"

extern const pmaint_catalog_type pmaint__filesystem_catalog;

/* That layout, for a metastore's warehouse too. Names are sorted. */
pmaint_error *pmaint__database_in(const char **out, const char *root, const char *database,
                                  apr_pool_t *pool);
pmaint_error *pmaint__databases_in(pmaint_strings *out, pmaint_context *context, const char *root,
                                   apr_pool_t *pool);

/* The folders of a database's directory that have a schema. If `only` is given, no other is tried.
 */
pmaint_error *pmaint__tables_in(pmaint_strings *out, pmaint_context *context, const char *directory,
                                const char *only, apr_pool_t *pool);

#endif
