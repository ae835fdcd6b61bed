/*
 * The records in `.paimonmaint/`; docs/architecture.md gives their format.
 * A journal names roots that are being removed, so that another run can finish freeing their files.
 * A hold names roots from which others are being made, and keeps their files meanwhile.
 */
#ifndef PMAINT_RECLAIM_JOURNAL_H
#define PMAINT_RECLAIM_JOURNAL_H

#include "table/root.h"

#define PMAINT_STATE_FOLDER ".paimonmaint"

/* The file in it that marks a table whose roots may not all be there yet. */
#define PMAINT_UNFINISHED_COPY "unfinished-copy"
#define PMAINT_COPY_IS_UNFINISHED                                                                  \
    "a restore or copy into this table has not finished, so roots may be missing. If it is dead, " \
    "repeat it; or take the table as it is, by deleting its file " PMAINT_STATE_FOLDER             \
    "/" PMAINT_UNFINISHED_COPY

typedef struct pmaint_departure {
    const pmaint_root *root;
    /*
     * The delta of the very next snapshot, if the root expires. Its DELETEs are all the data files
     * that can die with the root, which spares reading the root's own manifests. For a changelog
     * that is discarded before its time, it is the delta of the first later snapshot.
     */
    pmaint_list_name next_delta;
    bool leaves_appends; /* It lives on as a changelog, whose stream reads the appended files. */
} pmaint_departure;

typedef PMAINT_VECTOR(pmaint_departure) pmaint_departures;

typedef enum pmaint_record_kind { PMAINT_JOURNAL, PMAINT_HOLD } pmaint_record_kind;

typedef struct pmaint_record {
    const char *path;
    const char *rule;
    int64_t created_ms;
    pmaint_departures roots;
} pmaint_record;

typedef PMAINT_VECTOR(pmaint_record) pmaint_records;

/* `*path` is set before the write, which can take effect although it fails. */
pmaint_error *pmaint__record_write(const char **path, pmaint_run *run, pmaint_record_kind kind,
                                   const pmaint_departures *roots);

/* All records of a kind but the one at `except`. `*complete` is false if one vanished meanwhile. */
pmaint_error *pmaint__records_read(pmaint_records *out, bool *complete, pmaint_run *run,
                                   pmaint_record_kind kind, const char *except);

/* The same for holds, with what their listing says of PMAINT_UNFINISHED_COPY. */
pmaint_error *pmaint__holds_read(pmaint_records *out, bool *complete, bool *is_unfinished_copy,
                                 pmaint_run *run);

/* A hold outlives its process by a day at most. */
bool pmaint__hold_has_lapsed(const pmaint_record *hold, const pmaint_run *run);

/* Does nothing for NULL. */
pmaint_error *pmaint__record_remove(pmaint_run *run, const char *path);
pmaint_error *pmaint__records_remove(pmaint_run *run, const pmaint_strings *paths);

/* Removes `.paimonmaint/` if it is empty. */
pmaint_error *pmaint__records_tidy(pmaint_run *run);

#endif
