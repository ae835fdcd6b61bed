#ifndef PMAINT_TABLE_SCHEMAS_H
#define PMAINT_TABLE_SCHEMAS_H

#include "format/schema.h"
#include "table/table.h"

pmaint_error *pmaint__read_schema(const pmaint_schema **out, const pmaint_table *table,
                                  const char *branch, int64_t id, apr_pool_t *pool);

/* The newest schema. Refuses a table of a type whose files no snapshot names. */
pmaint_error *pmaint__current_schema(const pmaint_schema **out, const pmaint_table *table,
                                     const char *branch, apr_pool_t *pool);

/* Whether an error is that refusal, as opposed to something else that is not supported. */
bool pmaint__is_type_refusal(const pmaint_error *error);

/* Makes such a refusal of PMAINT_EUNSUPPORTED, and passes any other outcome on. */
pmaint_error *pmaint__type_refusal(pmaint_error *cause);

#endif
