/* What keeps a snapshot, and with it all later ones, from expiring. */
#ifndef PMAINT_TABLE_PINS_H
#define PMAINT_TABLE_PINS_H

#include "table/root.h"

typedef struct pmaint_pin {
    const char *kind; /* `consumer`, `writer`, `catalog`, or within a script `unlocked commit`. */
    const char *holder;
    int64_t snapshot_id;
    int64_t since_ms; /* When a writer committed that snapshot. */
} pmaint_pin;

typedef PMAINT_VECTOR(pmaint_pin) pmaint_pins;

pmaint_error *pmaint__consumer_path(const char **out, const char *branch, const char *id,
                                    apr_pool_t *pool);

/* Java overwrites the file in place, so one that does not parse gets a moment to mend. */
pmaint_error *pmaint__read_consumer(int64_t *next_snapshot, pmaint_run *run, const char *path);

/* The sorted ids of a branch's consumers. */
pmaint_error *pmaint__list_consumers(pmaint_strings *out, pmaint_run *run, const char *branch);

/* Each of these appends to `pins`. A consumer that stays unreadable is an error. */
pmaint_error *pmaint__add_consumer_pins(pmaint_pins *pins, pmaint_run *run, const char *branch);

/* For a lake table that includes what its own files tell of Fluss, however it was opened. */
pmaint_error *pmaint__add_catalog_pins(pmaint_pins *pins, pmaint_run *run, const char *branch);

/*
 * The last snapshot of each streaming writer, unless it is `grace_ms` old. A writer that restarts
 * looks for it, and commits its checkpoint a second time if it is gone. `snapshots` ascend.
 */
pmaint_error *pmaint__add_writer_pins(pmaint_pins *pins, pmaint_run *run,
                                      const pmaint_roots *snapshots, int64_t grace_ms);

/* Refuses to undo the history after `last_kept_id` if the catalog or Fluss needs any of it. */
pmaint_error *pmaint__refuse_catalog_pins_above(pmaint_run *run, int64_t last_kept_id);

/*
 * For a run that takes anything away from a table opened through Fluss: fails unless Fluss has told
 * it which snapshots it reads, and the table has reached them.
 */
pmaint_error *pmaint__require_answer_of_fluss(pmaint_run *run);

/* The pin on the lowest snapshot, or NULL. */
const pmaint_pin *pmaint__lowest_pin(const pmaint_pins *pins);

#endif
