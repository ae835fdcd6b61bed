/*
 * A lake table is a Paimon table that Fluss tiers its rows into. Fluss reads snapshots by their id
 * and leaves no consumer or tag, so only the schema and the commits' user tell of it.
 */
#ifndef PMAINT_TABLE_LAKE_H
#define PMAINT_TABLE_LAKE_H

#include "table/pins.h"

/* With any value: Fluss sets it to false when tiering is turned off, but keeps its snapshot. */
#define PMAINT_LAKE_MARK "fluss.table.datalake.enabled"
/* The property by which a commit says how far it has tiered. */
#define PMAINT_LAKE_OFFSETS "fluss-offsets"

/* Whether the run is on the main branch of a lake table: Fluss uses no other. This costs no I/O. */
bool pmaint__is_lake(const pmaint_run *run);

/* For a lake table, appends the oldest snapshot that Fluss may need, as far as the files tell. */
pmaint_error *pmaint__add_lake_pin(pmaint_pins *pins, pmaint_run *run);

/* Refuses an expiry for which only Fluss knows what must stay, unless the caller consents. */
pmaint_error *pmaint__refuse_blind_expiry(const pmaint_run *run);

/* Refuses to undo the commits after `last_kept_id` if any of them may have tiered rows. */
pmaint_error *pmaint__refuse_undoing_tiering(pmaint_run *run, int64_t last_kept_id);

/* For a change of rows that Fluss is not told of. `what` is the message's subject: "a merge". */
pmaint_error *pmaint__warn_of_lake_change(pmaint_run *run, const char *what);

/* The same, but refused without PMAINT_CONSENT_OUTSIDE_STATE. */
pmaint_error *pmaint__refuse_lake_change(pmaint_run *run, const char *what);

/* For a run that makes or restores a copy of a lake table. */
pmaint_error *pmaint__warn_of_lake_copy(pmaint_run *run);

/* Refuses to change an option that Fluss owns or relies on. */
pmaint_error *pmaint__check_lake_options(pmaint_run *run, const pmaint_properties *before,
                                         const pmaint_properties *after);

#endif
