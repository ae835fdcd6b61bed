/* What backup_table, restore_table and copy_files share. */
#ifndef PMAINT_OPS_COPYING_H
#define PMAINT_OPS_COPYING_H

#include "base/arguments.h"
#include "copy/image.h"
#include "paimonmaint/backup.h"

#define PMAINT_COPY_SOURCE_BITS \
    (PMAINT_COPY_SNAPSHOT_ID | PMAINT_COPY_TAG | PMAINT_COPY_LATEST_ONLY | PMAINT_COPY_PIN_RETAINED)

/* clang-format off */
#define PMAINT_COPY_SOURCE_PARAMETERS                                                              \
    {"snapshot", "snapshot_id", PMAINT_TYPE_INTEGER, 0,                                            \
     "Only this snapshot. Default: the whole table, with its tags, changelogs and branches."},     \
    {"tag", "tag_name", PMAINT_TYPE_TEXT, PMAINT_PARAMETER_NOT_EMPTY, "Only this tag."},           \
    {"latest_only", NULL, PMAINT_TYPE_BOOLEAN, 0, "Only the latest snapshot."},                    \
    {"pin_retained", NULL, PMAINT_TYPE_DURATION, 0,                                                \
     "The retention of the tag that pins the source, should this process die. 0 writes nothing "  \
     "to the source. Default: 3 days."},                                                           \
    {"allow_unknown_fields", NULL, PMAINT_TYPE_TEXT, 0,                                            \
     "Go on without the files that these metadata fields of a newer Paimon, separated by commas, " \
     "seem to name."}

#define PMAINT_SHARE_BLOBS_PARAMETER                                                               \
    {"share_blobs", NULL, PMAINT_TYPE_BOOLEAN, 0,                                                  \
     "Accept that the rows of a table with managed blobs go on naming the original's directory."}
/* clang-format on */

/* Those of the options that the procedure has, and that were given. */
pmaint_copy_options pmaint__copy_options_of(const pmaint_arguments *arguments);

/* `theirs` can be NULL. Fills in the pin's retention. */
pmaint_error *pmaint__read_copy_options(pmaint_copy_options *out, const pmaint_copy_options *theirs,
                                        uint64_t known);

pmaint_choice pmaint__choice_of(const pmaint_copy_options *options);

typedef pmaint_error *(*pmaint_image_fn)(pmaint_image *image, void *payload);

/* Pins the source, plans its image, has `use` read and settle that, and unpins whatever happens. */
pmaint_error *pmaint__with_image(pmaint_run *run, const pmaint_copy_options *options,
                                 pmaint_image_fn use, void *payload);

/* Shows the gate that a table or an archive is about to be made. */
pmaint_error *pmaint__gate_creation(pmaint_run *run, const char *kind, const char *path);
pmaint_error *pmaint__report_creation(pmaint_run *run, const char *kind, const char *path);

/* Rows name blob packs by their whole path. `from` is their directory, or NULL if there are none.
 */
pmaint_error *pmaint__check_packs_move(pmaint_run *run, const pmaint_copy_options *options,
                                       const char *from, const char *to);

/* A run's own result lists its changes, for the gate. The caller gets a summary. */
pmaint_error *pmaint__summary_create(pmaint_result **out, const pmaint_call *call);

/* `contents` is NULL if they are not known. */
pmaint_error *pmaint__summarize(pmaint_result *summary, const char *source, const char *target,
                                const char *status, const pmaint_contents *contents);

/* Ends a run, whose warnings go to the summary. Returns the first error. */
pmaint_error *pmaint__close_into(pmaint_result *summary, pmaint_run *run, pmaint_error *outcome);

/* Ends a public function. A failure with nothing to show has no result. */
pmaint_status pmaint__return_summary(pmaint_result **out, pmaint_result *summary,
                                     pmaint_error *outcome, pmaint_error **err);

/* The options that the arguments `<prefix>warehouse` and `<prefix>catalog_conf` give. */
pmaint_error *pmaint__catalog_options_of(pmaint_properties **out, const pmaint_arguments *arguments,
                                         const char *prefix, apr_pool_t *pool);

/* The catalog of those options, which ends with `pool`; without any, that of the call, or NULL. */
pmaint_error *pmaint__catalog_of(pmaint_catalog **out, const pmaint_arguments *arguments,
                                 const pmaint_properties *options, apr_pool_t *pool);

/* Splits a `*table` of the form database.table, unless there is a `*database`. */
pmaint_error *pmaint__split_identifier(const char **database, const char **table, apr_pool_t *pool);

#endif
