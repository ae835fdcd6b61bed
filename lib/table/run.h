/* One operation on one table: what it starts from, and what it reports. */
#ifndef PMAINT_TABLE_RUN_H
#define PMAINT_TABLE_RUN_H

#include "base/map.h"
#include "base/parallel.h"
#include "format/partition.h"
#include "table/table.h"

typedef struct pmaint_run {
    apr_pool_t *pool;
    pmaint_context *context;
    pmaint_table *table;
    const char *branch;
    const pmaint_call *call;
    const char *operation;
    char id[PMAINT_UUID_SIZE];
    int64_t now_ms;
    const pmaint_schema *schema;
    const pmaint_properties *options; /* The schema's, under the call's overrides. */
    pmaint_partitioning partitioning;
    pmaint_result *result;
    pmaint_map roots;     /* The version last read at each path, which need not be parsed again. */
    bool saw_snapshots;   /* On main. */
    bool has_asked_pins;  /* The catalog has answered for main. */
    unsigned next_record; /* Numbers the run's journals and holds. */

    /* What the gate keeps. */
    pmaint_properties *settings; /* What arguments, options and defaults have come to. */
    int64_t live_bytes,
        stored_bytes; /* Of the table as the run found it; 0 until they are needed. */
    struct pmaint_trail *trail;
    pmaint_error *(*epilogue)(struct pmaint_run *run, const pmaint_error *failure);
} pmaint_run;

typedef struct pmaint_operation {
    const char *name;
    pmaint_error *(*body)(pmaint_run *run, const void *arguments);
    const pmaint_column *columns; /* NULL for a row a change. */
} pmaint_operation;

/* The whole of a public operation. `out` can be NULL. */
pmaint_status pmaint__run(pmaint_result **out, pmaint_table *table,
                          const pmaint_operation *operation, const void *arguments,
                          const pmaint_call *call, pmaint_error **err);

/* For a run that outlasts a function call. Close it even if this fails. `columns` are as above. */
pmaint_error *pmaint__run_open(pmaint_run *run, pmaint_table *table, const char *operation,
                               const pmaint_column *columns, const pmaint_call *call);

/* Hands over the run's result, which can be NULL. A zeroed run can be closed too. */
pmaint_result *pmaint__run_close(pmaint_run *run);

/* pmaint__parallel() with the concurrency that the table's storage asks for. */
pmaint_error *pmaint__run_parallel(pmaint_run *run, pmaint_loop loop);

pmaint_error *pmaint__warn(pmaint_run *run, const char *format, ...) PMAINT_PRINTF(2, 3);

/* The run's table, as the catalog of `link` is told of it. */
static inline pmaint_catalog_table pmaint__catalog_table(const pmaint_run *run,
                                                         const pmaint_catalog_link *link)
{
    return (pmaint_catalog_table){sizeof(pmaint_catalog_table),
                                  link->database,
                                  link->table,
                                  run->table->location,
                                  run->branch,
                                  run->schema->options,
                                  run->table};
}

/* Notes a number that the run goes by, for its audit trail. */
pmaint_error *pmaint__note_setting(const pmaint_run *run, const char *name, int64_t value);

/* A file that another process is changing gets this many pauses before it counts as broken. */
#define PMAINT_PATIENCE 10

/* Waits a tenth of a second. Fails only if the call is cancelled. */
pmaint_error *pmaint__pause(const pmaint_run *run);

#endif
