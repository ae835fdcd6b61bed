/* Committing the latest snapshot again without the data files, or the manifests, that are lost. */
#include "commit/commit.h"
#include "commit/listed_partitions.h"
#include "commit/outside_state.h"
#include "ops/live_files.h"
#include "ops/procedures.h"
#include "paimonmaint/repair.h"
#include "reclaim/remedy.h"
#include "table/lake.h"
#include "table/manifests.h"

#define FILE_OPTIONS (PMAINT_REPAIR_INCLUDE_DAMAGED | PMAINT_REPAIR_FORCE)

typedef struct repair {
    uint64_t choices;
    pmaint_draft *draft;
    pmaint_scan scan;
    pmaint_live_files files;
    size_t next_file; /* The one that the rewrite meets next. */
    const char *
        *manifest_losses; /* For each manifest of the parent: why it is given up, or NULL. */
    size_t *gaps_before;  /* For each of the scan's: the lost ones with DELETEs before it. */
    size_t gaps;
    pmaint_map survivors; /* For each partition, the names of the files that stay. */
    int64_t dropped_files, dropped_records, dropped_manifests;
} repair;

static pmaint_error *refuse_total_loss(const repair *job, bool only_external)
{
    size_t files = 0, missing = 0;

    for (size_t i = 0; i < job->files.count; i++) {
        const pmaint_live_file *file = &job->files.items[i];

        if (file->is_external || !only_external) {
            files++;
            missing += file->is_missing && file->loss;
        }
    }
    if (files < 2 || missing < files || (job->choices & PMAINT_REPAIR_FORCE))
        return NULL;
    return pmaint__fail(PMAINT_EREFUSED,
                        "all %zu %sdata files look missing, as they would if their storage were "
                        "not mounted. If they are really lost, give --force",
                        files, only_external ? "external " : "");
}

static pmaint_error *note_survivor(repair *job, const pmaint_live_file *file)
{
    apr_pool_t *pool = job->draft->run->pool;
    pmaint_strings *names = pmaint__map_get(&job->survivors, file->partition);

    if (!names) {
        PMAINT_ALLOC(names, 1, pool);
        PMAINT_TRY(pmaint__map_put(&job->survivors, file->partition, names, pool));
    }
    PMAINT_PUSH(names, pool, file->name);
    job->draft->total_records = pmaint__time_add(job->draft->total_records, file->rows);
    return NULL;
}

/* Notes each file's fate among the changes, and counts the records that stay. */
static pmaint_error *settle_files(repair *job)
{
    pmaint_draft *draft = job->draft;
    apr_pool_t *pool = draft->run->pool;

    draft->total_records = 0;
    for (size_t i = 0; i < job->files.count; i++) {
        const pmaint_live_file *file = &job->files.items[i];
        const char *kind = pmaint__file_kind_name(PMAINT_DATA_FILE);

        if (file->loss) {
            PMAINT_PUSH(
                &draft->changes, pool,
                (pmaint_change){PMAINT_DROP, kind, file->path, file->size, file->loss, .files = 1});
            job->dropped_files++;
            job->dropped_records = pmaint__time_add(job->dropped_records, file->rows);
            continue;
        }
        if (file->found_at && file->has_folder)
            PMAINT_PUSH(&draft->changes, pool,
                        (pmaint_change){PMAINT_KEEP, kind, file->found_at, file->size,
                                        "it exists, though not in the folder where Java looks"});
        PMAINT_TRY(note_survivor(job, file));
    }
    return NULL;
}

static bool contains(pmaint_bytes bytes, pmaint_bytes part)
{
    for (size_t at = 0; at + part.size <= bytes.size; at++)
        if (memcmp(bytes.data + at, part.data, part.size) == 0)
            return true;
    return false;
}

/*
 * A file of deletion vectors goes once its row names no file that stays. Otherwise it stays whole:
 * Java reads its vectors one after another, so none can be left out.
 */
static bool is_still_useful(const pmaint_index_entry *entry, const void *payload)
{
    const pmaint_strings *names =
        pmaint__map_get(&((const repair *)payload)->survivors, entry->partition);

    if (!pmaint__bytes_equal(entry->type, pmaint__bytes("DELETION_VECTORS")))
        return true;
    for (size_t i = 0; names && i < names->count; i++)
        if (contains(entry->raw.bytes, pmaint__bytes(names->items[i])))
            return true;
    return false;
}

static pmaint_error *finish_draft(repair *job, const char *reason)
{
    job->draft->kind = "OVERWRITE";
    job->draft->reason = reason;
    if (!job->dropped_files && !job->dropped_manifests)
        return NULL;
    return pmaint__draft_filter_indexes(job->draft, is_still_useful, job);
}

static pmaint_error *delete_if_lost(bool *taken, pmaint_entry *entry, void *payload)
{
    repair *job = payload;

    *taken = entry->is_delete = job->files.items[job->next_file++].loss != NULL;
    return NULL;
}

static pmaint_error *list_files(repair *job, const pmaint_manifests *manifests)
{
    PMAINT_TRY(pmaint__scan_open(&job->scan, job->draft->run, manifests, NULL));
    return pmaint__list_live_files(&job->files, &job->scan);
}

static pmaint_error *draft_without_files(pmaint_draft *draft, void *payload)
{
    repair *job = payload;

    *job = (repair){job->choices, draft};
    PMAINT_TRY(list_files(job, &draft->base));
    PMAINT_TRY(
        pmaint__find_losses(&job->files, draft->run, job->choices & PMAINT_REPAIR_INCLUDE_DAMAGED));
    PMAINT_TRY(refuse_total_loss(job, false));
    PMAINT_TRY(refuse_total_loss(job, true));
    PMAINT_TRY(settle_files(job));
    if (!job->dropped_files)
        return NULL;
    PMAINT_TRY(pmaint__draft_rewrite(
        &draft->delta, &draft->delta_records, draft,
        &(pmaint_rewrite){
            .scan = &job->scan, .edit = delete_if_lost, .payload = job, .is_serial = true}));
    return finish_draft(job, "it drops the data files that are lost");
}

static pmaint_error *skip_entry(const pmaint_entry *entry, void *payload)
{
    (void)entry, (void)payload;
    return NULL;
}

static pmaint_error *probe_manifest(pmaint_turn *turn, void *payload)
{
    const repair *job = payload;
    pmaint_error *err =
        pmaint__read_manifest(job->draft->run->table, &job->draft->base.items[turn->index],
                              skip_entry, NULL, turn->scratch);

    if (pmaint__is(err, PMAINT_ENOTFOUND))
        job->manifest_losses[turn->index] = "it does not exist";
    else if (!pmaint__is(err, PMAINT_ECORRUPT))
        return err;
    else if (job->choices & PMAINT_REPAIR_INCLUDE_DAMAGED)
        job->manifest_losses[turn->index] = "it is damaged";
    else
        return pmaint__wrap(err, "only --include_damaged gives up a manifest that exists");
    pmaint_error_free(err);
    return NULL;
}

static pmaint_error *sift_manifests(pmaint_manifests *readable, repair *job)
{
    pmaint_draft *draft = job->draft;
    apr_pool_t *pool = draft->run->pool;

    PMAINT_ALLOC(job->manifest_losses, draft->base.count, pool);
    PMAINT_ALLOC(job->gaps_before, draft->base.count, pool);
    PMAINT_TRY(pmaint__run_parallel(draft->run, (pmaint_loop){.step = "reading manifests",
                                                              .count = draft->base.count,
                                                              .work = probe_manifest,
                                                              .payload = job}));
    for (size_t i = 0; i < draft->base.count; i++) {
        const pmaint_manifest_meta *manifest = &draft->base.items[i];
        pmaint_change drop = {PMAINT_DROP,
                              pmaint__file_kind_name(PMAINT_MANIFEST),
                              NULL,
                              manifest->size,
                              job->manifest_losses[i],
                              .files = 1};

        if (!drop.reason) {
            job->gaps_before[readable->count] = job->gaps;
            PMAINT_PUSH(readable, pool, *manifest);
            continue;
        }
        PMAINT_TRY(
            pmaint__format(&drop.path, pool, PMAINT_MANIFEST_FOLDER "%s", manifest->name.data));
        PMAINT_PUSH(&draft->changes, pool, drop);
        job->gaps += manifest->deleted > 0;
        job->dropped_manifests++;
    }
    return NULL;
}

/* The newest file so far of this one's partition and bucket that shares `trait`; or now this one.
 */
static pmaint_error *newest_alike(const pmaint_live_file **out, pmaint_map *seen,
                                  pmaint_live_file *file, const char *trait, apr_pool_t *pool)
{
    pmaint_buffer key = {0};

    PMAINT_TRY(pmaint__append_format(&key, pool, "%" PRId64 "/%s/", file->bucket, trait));
    PMAINT_TRY(pmaint__append(&key, file->partition, pool));
    if ((*out = pmaint__map_get(seen, (pmaint_bytes){key.items, key.count})))
        return NULL;
    *out = file;
    return pmaint__map_put(seen, (pmaint_bytes){key.items, key.count}, file, pool);
}

/*
 * Without its DELETE entry a file is live again. It may be gone, or have been added anew, or
 * overlap the files that took its place in a level, which Java allows only in level 0.
 */
static pmaint_error *reconcile_revived(repair *job)
{
    pmaint_run *run = job->draft->run;
    pmaint_map names = {0}, levels = {0};
    const pmaint_live_file *newest;
    const char *level;

    PMAINT_TRY(pmaint__find_losses(&job->files, run, false));
    PMAINT_TRY(refuse_total_loss(job, true));
    for (size_t i = job->files.count; i-- > 0;) {
        pmaint_live_file *file = &job->files.items[i];

        PMAINT_TRY(newest_alike(&newest, &names, file, file->name, run->pool));
        if (newest != file)
            file->loss = "a later entry adds the same file";
        if (file->loss || !file->level || !run->schema->primary_keys.count)
            continue;
        PMAINT_TRY(pmaint__format(&level, run->pool, "%" PRId64, file->level));
        PMAINT_TRY(newest_alike(&newest, &levels, file, level, run->pool));
        if (job->gaps_before[newest->manifest] == job->gaps_before[file->manifest])
            continue;
        file->level = 0;
        PMAINT_PUSH(&job->draft->changes, run->pool,
                    (pmaint_change){PMAINT_KEEP, pmaint__file_kind_name(PMAINT_DATA_FILE),
                                    file->path, file->size,
                                    "it moves to level 0, since newer files may overlap it"});
    }
    return NULL;
}

static pmaint_error *keep_unless_lost(bool *taken, pmaint_entry *entry, void *payload)
{
    repair *job = payload;
    const pmaint_live_file *file = &job->files.items[job->next_file++];

    *taken = !file->loss;
    entry->level = file->level;
    return NULL;
}

/* Only live entries are written, so no DELETE is left whose ADD has been lost. */
static pmaint_error *draft_without_manifests(pmaint_draft *draft, void *payload)
{
    pmaint_manifests readable = {0};
    repair *job = payload;

    *job = (repair){job->choices, draft};
    PMAINT_TRY(sift_manifests(&readable, job));
    if (!draft->parent || !(job->dropped_manifests || (job->choices & PMAINT_REPAIR_REBUILD)))
        return NULL;
    PMAINT_TRY(list_files(job, &readable));
    if (job->gaps)
        PMAINT_TRY(reconcile_revived(job));
    PMAINT_TRY(settle_files(job));
    draft->base = (pmaint_manifests){0};
    PMAINT_TRY(pmaint__draft_rewrite(
        &draft->base, NULL, draft,
        &(pmaint_rewrite){
            .scan = &job->scan, .edit = keep_unless_lost, .payload = job, .is_serial = true}));
    return finish_draft(job, "its manifests are rebuilt from those that can be read");
}

typedef struct request {
    const pmaint_repair_options *options;
    uint64_t known;
    pmaint_drafter drafter;
} request;

typedef struct mending {
    pmaint_drafter drafter;
    repair job;
} mending;

static pmaint_error *commit_repair(pmaint_run *run, void *payload)
{
    mending *its = payload;
    pmaint_error *err = pmaint__commit(run, its->drafter, &its->job);

    if (pmaint__is(err, PMAINT_ENOTFOUND) || pmaint__is(err, PMAINT_ECORRUPT))
        return pmaint__wrap(err,
                            "the latest snapshot needs another remedy, which check_table names");
    return err;
}

static pmaint_error *run_repair(pmaint_run *run, const void *arguments)
{
    const request *asked = arguments;
    pmaint_repair_options options;

    PMAINT_TRY(pmaint__copy_options(&options, sizeof options, asked->options, asked->known));
    PMAINT_TRY(pmaint__refuse_outside_state(run, "a repair"));
    PMAINT_TRY(pmaint__warn_of_lake_change(run, "a repair"));

    mending its = {asked->drafter, {options.set}};
    const repair *job = &its.job;
    PMAINT_TRY(pmaint__with_partitions_relisted(run, &run->branch, 1, commit_repair, &its));
    if (job->dropped_manifests)
        PMAINT_TRY(pmaint__warn(run, "%s", pmaint__cost_of_dropping(run, PMAINT_MANIFEST)));
    else if (job->dropped_files)
        PMAINT_TRY(pmaint__warn(run, "%s", pmaint__cost_of_dropping(run, PMAINT_DATA_FILE)));
    /* Data files alone: the rows have counted the dropped manifests too. */
    PMAINT_TRY(pmaint__result_set_total(run->result, "dropped_files",
                                        pmaint__integer(job->dropped_files)));
    PMAINT_TRY(pmaint__result_count(run->result, "dropped_records", PMAINT_TYPE_INTEGER,
                                    job->dropped_records));
    return pmaint__result_count(run->result, "dropped_manifests", PMAINT_TYPE_INTEGER,
                                job->dropped_manifests);
}

pmaint_status pmaint_remove_unexisting_files(pmaint_result **out, pmaint_table *table,
                                             const pmaint_repair_options *options,
                                             pmaint_call *call, pmaint_error **err)
{
    static const pmaint_operation REMOVE = {"remove_unexisting_files", run_repair};

    return pmaint__run(out, table, &REMOVE, &(request){options, FILE_OPTIONS, draft_without_files},
                       call, err);
}

pmaint_status pmaint_remove_unexisting_manifests(pmaint_result **out, pmaint_table *table,
                                                 const pmaint_repair_options *options,
                                                 pmaint_call *call, pmaint_error **err)
{
    static const pmaint_operation REMOVE = {"remove_unexisting_manifests", run_repair};
    const request asked = {options, FILE_OPTIONS | PMAINT_REPAIR_REBUILD, draft_without_manifests};

    return pmaint__run(out, table, &REMOVE, &asked, call, err);
}

static pmaint_repair_options options_of(const pmaint_arguments *arguments)
{
    pmaint_repair_options options = PMAINT_REPAIR_OPTIONS_INIT;

    if (pmaint__argument_is_true(arguments, "include_damaged"))
        options.set |= PMAINT_REPAIR_INCLUDE_DAMAGED;
    if (pmaint__argument_is_true(arguments, "force"))
        options.set |= PMAINT_REPAIR_FORCE;
    return options;
}

static pmaint_status run_on_files(pmaint_result **out, pmaint_table *table,
                                  const pmaint_arguments *arguments, pmaint_call *call,
                                  void *payload, pmaint_error **err)
{
    const pmaint_repair_options options = options_of(arguments);

    (void)payload;
    return pmaint_remove_unexisting_files(out, table, &options, call, err);
}

static pmaint_status run_on_manifests(pmaint_result **out, pmaint_table *table,
                                      const pmaint_arguments *arguments, pmaint_call *call,
                                      void *payload, pmaint_error **err)
{
    pmaint_repair_options options = options_of(arguments);

    (void)payload;
    if (pmaint__argument_is_true(arguments, "rebuild"))
        options.set |= PMAINT_REPAIR_REBUILD;
    return pmaint_remove_unexisting_manifests(out, table, &options, call, err);
}

static const pmaint_parameter FILE_PARAMETERS[] = {
    {"dry_run", NULL, PMAINT_TYPE_BOOLEAN, 0, PMAINT_DRY_RUN_HELP},
    {"parallelism", NULL, PMAINT_TYPE_INTEGER, 0, PMAINT_PARALLELISM_HELP},
    {"include_damaged", NULL, PMAINT_TYPE_BOOLEAN, 0,
     "Also drop the files that do not have their recorded size."},
    {"force", NULL, PMAINT_TYPE_BOOLEAN, 0,
     "Go on although all the files, or all the external ones, look missing."},
    {NULL},
};

const pmaint_procedure pmaint__remove_unexisting_files_procedure = {
    .struct_size = sizeof(pmaint_procedure),
    .flags = PMAINT_PROCEDURE_CHANGES | PMAINT_PROCEDURE_REWRITES_STATE,
    .name = "remove_unexisting_files",
    .summary = "Drop lost data files from the latest snapshot",
    .description = "Their rows are gone. In a primary-key table, the rows that they updated or "
                   "deleted can come back. It commits a snapshot, and deletes no file.",
    .parameters = FILE_PARAMETERS,
    .run = run_on_files,
};

static const pmaint_parameter MANIFEST_PARAMETERS[] = {
    {"include_damaged", NULL, PMAINT_TYPE_BOOLEAN, 0,
     "Also drop the manifests that are cut short or garbled."},
    {"force", NULL, PMAINT_TYPE_BOOLEAN, 0,
     "Go on although all the external data files look missing."},
    {"rebuild", NULL, PMAINT_TYPE_BOOLEAN, 0,
     "Commit new manifests, with exact counts and bounds, even if none is lost."},
    {NULL},
};

const pmaint_procedure pmaint__remove_unexisting_manifests_procedure = {
    .struct_size = sizeof(pmaint_procedure),
    .flags = PMAINT_PROCEDURE_CHANGES | PMAINT_PROCEDURE_REWRITES_STATE,
    .name = "remove_unexisting_manifests",
    .summary = "Drop lost manifests from the latest snapshot",
    .description = "The files that they added leave the table, and those that they deleted come "
                   "back if they still exist. It commits a snapshot, and deletes no file.",
    .parameters = MANIFEST_PARAMETERS,
    .run = run_on_manifests,
};
