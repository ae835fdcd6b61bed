/* What the torture tests run: each operation, on a table where it has work to do. */
#ifndef PMAINT_TEST_SCENARIOS_H
#define PMAINT_TEST_SCENARIOS_H

#include "support/operations.h"

#define SCENARIO_WORDS 8
#define SCENARIO_AGE (30 * DAY)

typedef struct scenario {
    const char *name;
    /* Builds the table `db.t` of a new warehouse, starting a month before `test_now`. */
    test_table *(*build)(bool on_disk);
    /*
     * A procedure and its arguments as `name=value`, where `@/` starts a path in the warehouse and
     * `%` is the time of snapshot 5.
     * Or "sql" and a script.
     */
    const char *words[SCENARIO_WORDS];
    bool only_reads;
    bool repeats; /* A second run has work of its own, so a rerun may end as two whole runs do. */
    const char *may_keep; /* An automatic tag that a rerun can leave for the next period. */
} scenario;

extern const scenario SCENARIOS[];
extern const int SCENARIO_COUNT;

/* The directory that holds the table and all else that a scenario touches. */
const char *warehouse_of(const test_table *table);

/* The catalog of `repair`. It accepts all that it is told and keeps nothing, so any run has work.
 */
#define FORGETFUL_CATALOG "forgetful"
pmaint_error *register_forgetful_catalog(pmaint_context *context);

/* A scenario on one table, with those filled in. */
typedef struct job {
    const char *warehouse;
    const char *names[SCENARIO_WORDS];
    const char *values[SCENARIO_WORDS];
    bool takes_no_table;
} job;

job job_of(const scenario *chosen, const test_table *table);

typedef struct answer {
    uint64_t digest; /* Of the rows, in any order. */
    size_t rows;
    size_t warnings; /* With the cells that tell of an injected fault. */
} answer;

/* Runs through the public API alone and frees all that it made, so any thread can call it. */
pmaint_error *job_run(answer *out, const job *work, pmaint_context *context, pmaint_call *call);

#endif
