/**
 * What all operations share: dry run, cancellation, progress and consents.
 * Every operation takes an optional call. One call can serve several operations in turn.
 */
#ifndef PAIMONMAINT_CALL_H
#define PAIMONMAINT_CALL_H

#include "common.h"

/** A call for real runs, with no deadline, limit or consent. */
PMAINT_API pmaint_status pmaint_call_new(pmaint_call **out, pmaint_error **err);

/** Frees a call that no operation or cursor uses any more. */
PMAINT_API void pmaint_call_free(pmaint_call *call);

/** A dry run changes nothing, and returns the result that the real run would. */
PMAINT_API void pmaint_call_set_dry_run(pmaint_call *call, int dry_run);

/** Whether the call is a dry run. 0 for NULL. */
PMAINT_API int pmaint_call_is_dry_run(const pmaint_call *call);

/**
 * Makes the running operation, and later ones, stop soon with PMAINT_ECANCELLED. Every root stays
 * readable, and another run finishes the work. Safe from any thread and from a signal handler.
 */
PMAINT_API void pmaint_call_cancel(pmaint_call *call);

/** Cancels when the context's clock reaches `deadline_ms`. */
PMAINT_API void pmaint_call_set_deadline(pmaint_call *call, int64_t deadline_ms);

/**
 * For a FileIO or catalog that is about to wait or to try again: PMAINT_ECANCELLED if the call that
 * this thread serves should stop, or else NULL. Do not fail a healthy request for it, since a
 * cancelled operation still tidies up.
 */
PMAINT_API pmaint_error *pmaint_check_cancelled(void);

/** `step` is a few words for people. Runs only on the thread that called the operation. */
typedef void (*pmaint_progress_fn)(const char *step, uint64_t done, uint64_t total, void *payload);

/** Reports the steps of each operation to `progress`. NULL turns that off. */
PMAINT_API void pmaint_call_set_progress(pmaint_call *call, pmaint_progress_fn progress,
                                         void *payload);

/**
 * Sees changes before they are made, as the rows of a result (see result.h): first the whole plan,
 * then each batch of deletes. Returns NULL to go on, or an error that stops the operation.
 * A dry run shows it the plan alone.
 */
typedef pmaint_error *(*pmaint_approve_fn)(const pmaint_result *changes, void *payload);

/** Has `approve` see each change before it is made. NULL turns that off. */
PMAINT_API void pmaint_call_set_approver(pmaint_call *call, pmaint_approve_fn approve,
                                         void *payload);

/** Gives up to `size` bytes of a stream. `*got` is 0 only at its end. */
typedef pmaint_error *(*pmaint_read_fn)(void *buffer, size_t size, size_t *got, void *payload);

/** Takes all `size` bytes. */
typedef pmaint_error *(*pmaint_write_fn)(const void *data, size_t size, void *payload);

/**
 * What an operation reads or writes when it is given the archive `-`. Either can be NULL. They run
 * only on the thread that called the operation, and an error of theirs stops it.
 */
PMAINT_API void pmaint_call_set_streams(pmaint_call *call, pmaint_read_fn read,
                                        pmaint_write_fn write, void *payload);

/** Delete imported files, which are a user's originals, once no root reaches them. */
#define PMAINT_CONSENT_DELETE_IMPORTED 0x1u
/**
 * Expire old snapshots although their metadata is garbled; what it named is left behind. And remove
 * roots although another one is broken; a later run then frees their files.
 */
#define PMAINT_CONSENT_DISCARD_DAMAGED 0x2u
/** Sweep the directories of `data-file.external-paths`: no other table writes to them. */
#define PMAINT_CONSENT_SWEEP_EXTERNAL 0x4u
/** Change a table although its Iceberg metadata, metastore partitions or Fluss do not follow. */
#define PMAINT_CONSENT_OUTSIDE_STATE 0x8u
/**
 * Expire snapshots of a Fluss lake table with deletion vectors although it was not opened through
 * Fluss. The snapshots that Fluss most likely reads still stay.
 */
#define PMAINT_CONSENT_EXPIRE_WITHOUT_FLUSS 0x10u

/** Adds PMAINT_CONSENT_* bits. One that this release does not know is PMAINT_EINVAL. */
PMAINT_API pmaint_status pmaint_call_consent(pmaint_call *call, uint32_t consents,
                                             pmaint_error **err);

/**
 * Allows deletion although a metadata key or field that this release does not know, called `name`,
 * holds what looks like a file name.
 */
PMAINT_API pmaint_status pmaint_call_allow_field(pmaint_call *call, const char *name,
                                                 pmaint_error **err);

/** Overrides a table option, such as `snapshot.time-retained`, without storing it. */
PMAINT_API pmaint_status pmaint_call_set_table_option(pmaint_call *call, const char *key,
                                                      const char *value, pmaint_error **err);

#endif
