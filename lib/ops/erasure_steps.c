/* check_erasure: the commands, and what each gives up. */
#include "base/zone.h"
#include "format/options.h"
#include "io/path.h"
#include "ops/erasure.h"
#include "table/lake.h"

#define NO_LIMIT "2147483647"
#define REWRITE_ALL "compaction.force-rewrite-all-files=true"
#define ANY_DELETE "compaction.delete-ratio-threshold=0"

typedef pmaint_error *(*step_fn)(pmaint_finding *step, const pmaint_erasure *job);

pmaint_error *pmaint__erasing_command(const char **out, const pmaint_erasure *job,
                                      const char *action, const char *flags)
{
    static const char *const LIMITS[] = {"files", "bytes", "share"};
    const pmaint_run *run = job->run;

    for (size_t i = 0; i < PMAINT_COUNT(LIMITS); i++) {
        const char *key;

        PMAINT_TRY(pmaint__format(&key, run->pool, "maintenance.max-%s", LIMITS[i]));
        if (pmaint__option_is(run->options, key, PMAINT_NO_CAP))
            continue;
        PMAINT_TRY(
            pmaint__format(&flags, run->pool, "%s --max_%s " PMAINT_NO_CAP, flags, LIMITS[i]));
        PMAINT_TRY(pmaint__warn(job->run, "the commands lift the table's limit %s", key));
    }
    return pmaint__command_line(out, run, run->branch, action, flags);
}

/* With its offset, so that the command means the same in any zone. */
static pmaint_error *with_time(const char **out, const pmaint_run *run, const char *flags,
                               const char *flag, int64_t instant_ms)
{
    const char *time;

    PMAINT_TRY(pmaint__format_time(&time, instant_ms, run->context->zone, run->pool));
    PMAINT_TRY(pmaint__format(&flags, run->pool, "%s%s%s", flags, *flags ? " " : "", flag));
    return pmaint__with_shell_word(out, flags, time, run->pool);
}

pmaint_bytes pmaint__database_in_path(pmaint_bytes location)
{
    pmaint_bytes folder = pmaint__path_name(pmaint__path_parent(location));

    if (folder.size > 3 && memcmp(folder.data + folder.size - 3, ".db", 3) == 0)
        folder.size -= 3;
    return folder;
}

/* `db.t`, with `between` for the dot, and with each `quote` doubled as SQL has it. */
static pmaint_error *sql_name(const char **out, const pmaint_run *run, char quote,
                              const char *between)
{
    const pmaint_catalog_link *link = &run->table->catalog; /* Paimon's, as an engine needs. */
    pmaint_bytes location = pmaint__bytes(run->table->location);
    bool is_main = pmaint__is_main(run->branch);
    pmaint_buffer text = {0};

    const pmaint_bytes parts[] = {
        link->type ? pmaint__bytes(link->database) : pmaint__database_in_path(location),
        link->type ? pmaint__bytes(link->table) : pmaint__path_name(location),
        pmaint__bytes(is_main ? "" : "$branch_"),
        pmaint__bytes(is_main ? "" : run->branch),
    };
    for (size_t i = 0; i < PMAINT_COUNT(parts); i++) {
        PMAINT_TRY(pmaint__append(&text, pmaint__bytes(i == 1 ? between : ""), run->pool));
        for (const char *at = parts[i].data; at < parts[i].data + parts[i].size; at++)
            PMAINT_TRY(
                pmaint__append_format(&text, run->pool, *at == quote ? "%c%c" : "%c", *at, *at));
    }
    *out = pmaint__buffer_text(&text);
    return NULL;
}

static pmaint_error *overwrite(pmaint_finding *step, const pmaint_erasure *job)
{
    const char *name;

    if (pmaint__is_lake(job->run)) {
        step->cost = "only an overwrite rewrites this index, and that would lose what Fluss tiers "
                     "meanwhile: write the rows that stay to a new table of Fluss, and drop this";
        return NULL;
    }
    step->cost = "Flink SQL, in batch mode, since only an engine rewrites data. It rewrites the "
                 "whole table, and loses what is written meanwhile: stop the writers first";
    PMAINT_TRY(sql_name(&name, job->run, '`', "`.`"));
    return pmaint__format(&step->command, job->run->pool,
                          "INSERT OVERWRITE `%s` /*+ OPTIONS('dynamic-partition-overwrite' = "
                          "'false') */ SELECT * FROM `%s`",
                          name, name);
}

/* Flink SQL would expire what Fluss reads, which our own hand-off prevents. */
static pmaint_error *compact_lake(pmaint_finding *step, const pmaint_run *run)
{
    const char *flags;

    step->cost = "a job on Flink, since only an engine rewrites data. No row is lost, but every "
                 "file is rewritten. Pause the writers until the next step is done";
    PMAINT_TRY(pmaint__format(&flags, run->pool, "--compact_strategy full --table_conf %s%s",
                              REWRITE_ALL,
                              run->schema->primary_keys.count ? "" : " --table_conf " ANY_DELETE));
    return pmaint__command_line(&step->command, run, run->branch, "compact", flags);
}

/* Unless it is forced, a full compaction only raises the level of a file that overlaps no other. */
static pmaint_error *compact(pmaint_finding *step, const pmaint_erasure *job)
{
    const pmaint_run *run = job->run;
    const char *name,
        *options = run->schema->primary_keys.count ? REWRITE_ALL : REWRITE_ALL "," ANY_DELETE;

    if (pmaint__option_is(run->options, "data-evolution.enabled", "true")) {
        step->cost = "a compaction keeps this table's row ids: have an engine rewrite the files "
                     "without the deleted rows";
        return NULL;
    }
    if (pmaint__is_lake(run))
        return compact_lake(step, run);
    step->cost = "Flink SQL, in batch mode, since only an engine rewrites data. No row is lost, "
                 "but every file is rewritten. Pause the writers until the next step is done";
    PMAINT_TRY(sql_name(&name, run, '\'', "."));
    return pmaint__format(&step->command, run->pool,
                          "CALL sys.compact(`table` => '%s', compact_strategy => 'full', "
                          "options => '%s')",
                          name, options);
}

static pmaint_error *compact_manifests(pmaint_finding *step, const pmaint_erasure *job)
{
    step->cost = job->drops_statistics ? "the table's statistics, until the next ANALYZE"
                                       : "nothing: it commits the same rows";
    if (job->drops_statistics)
        return pmaint__erasing_command(&step->command, job, "compact_manifest",
                                       "--drop_statistics");
    return pmaint__command_line(&step->command, job->run, job->run->branch, "compact_manifest", "");
}

static bool has_holder(const pmaint_erasure *job, const char *holder)
{
    for (size_t i = 0; i < job->findings.count; i++)
        if (pmaint__equal(job->findings.items[i].holder, holder))
            return true;
    return false;
}

/* A time, unlike a count, spares the witness however many commits come first. */
static pmaint_error *retention_flags(const char **out, const pmaint_erasure *job)
{
    int64_t cutoff_ms = 0;

    *out = "--retain_max 1";
    if (!job->witness)
        return NULL;
    for (size_t i = 1; i < job->snapshots.count && job->snapshots.items[i]->id <= job->witness->id;
         i++)
        cutoff_ms = PMAINT_MAX(cutoff_ms, job->snapshots.items[i]->snapshot->time_ms);
    return with_time(out, job->run, "--retain_max " NO_LIMIT, "--older_than",
                     PMAINT_MIN(cutoff_ms, INT64_MAX - 1) + 1);
}

static pmaint_error *expire_snapshots(pmaint_finding *step, const pmaint_erasure *job)
{
    bool lifts = has_holder(job, "writer");
    const char *flags = "--max_deletes 0";

    step->cost = "nothing: it finishes an earlier run";
    if (has_holder(job, "snapshots")) {
        PMAINT_TRY(retention_flags(&flags, job));
        PMAINT_TRY(pmaint__format(&flags, job->run->pool,
                                  "--retain_min 1 %s --max_deletes " NO_LIMIT "%s%s", flags,
                                  lifts ? " --writer_grace 0" : "",
                                  job->run->partitioning.keys.count
                                      ? " --table_conf snapshot.clean-empty-directories=true"
                                      : ""));
        step->cost = lifts ? "time travel and rollback to those snapshots. A writer that is named "
                             "here, and restarts before it commits again, fails or repeats rows"
                           : "time travel and rollback to those snapshots, and queries that read "
                             "them";
    }
    return pmaint__erasing_command(&step->command, job, "expire_snapshots", flags);
}

static pmaint_error *expire_changelogs(pmaint_finding *step, const pmaint_erasure *job)
{
    step->cost = "every long-lived changelog, even those that a consumer has yet to read";
    return pmaint__erasing_command(&step->command, job, "expire_changelogs", "--delete_all");
}

static const char *external_flag(const pmaint_erasure *job)
{
    return job->run->call->consents & PMAINT_CONSENT_SWEEP_EXTERNAL ? " --sweep_external" : "";
}

static pmaint_error *sweep(pmaint_finding *step, const pmaint_erasure *job)
{
    const char *flags;

    step->cost = "every unused file up to that time. A commit in progress would lose its files: "
                 "first let each writer commit once more, or stop it";
    PMAINT_TRY(with_time(&flags, job->run, "", "--older_than",
                         PMAINT_MIN(job->newest_stray_ms, job->run->now_ms - 1) + 1));
    PMAINT_TRY(pmaint__format(&flags, job->run->pool, "%s%s", flags, external_flag(job)));
    return pmaint__erasing_command(
        &step->command, job,
        step->stage == PMAINT_STAGE_BLOBS ? "remove_orphan_blobs" : "remove_orphan_files", flags);
}

static pmaint_error *check_again(pmaint_finding *step, const pmaint_erasure *job)
{
    const pmaint_run *run = job->run;
    const char *flags;

    step->cost = "nothing";
    PMAINT_TRY(pmaint__format(&flags, run->pool, "--snapshot %" PRId64 "%s", job->snapshot_id,
                              external_flag(job)));
    if (job->deleted_at_ms != PMAINT_ABSENT)
        PMAINT_TRY(with_time(&flags, run, flags, "--deleted_at", job->deleted_at_ms));
    return pmaint__command_line(&step->command, run, run->branch, "check_erasure", flags);
}

static const step_fn SHARED_STEPS[PMAINT_STAGES] = {
    [PMAINT_STAGE_OVERWRITE] = overwrite,
    [PMAINT_STAGE_COMPACT] = compact,
    [PMAINT_STAGE_MANIFESTS] = compact_manifests,
    [PMAINT_STAGE_SNAPSHOTS] = expire_snapshots,
    [PMAINT_STAGE_CHANGELOGS] = expire_changelogs,
    [PMAINT_STAGE_ORPHANS] = sweep,
    [PMAINT_STAGE_BLOBS] = sweep,
    [PMAINT_STAGE_CHECK] = check_again,
};

static pmaint_error *report_stage(int64_t *steps, const pmaint_erasure *job, pmaint_stage stage)
{
    const pmaint_finding *last = NULL;

    for (size_t i = 0; i < job->findings.count; i++) {
        pmaint_finding row = job->findings.items[i];

        if (row.stage != stage)
            continue;
        if (last && pmaint__equal(last->cost, row.cost) &&
            pmaint__equal(last->command, row.command))
            row.cost = row.command = NULL;
        else if (!row.cost && SHARED_STEPS[stage])
            PMAINT_TRY(SHARED_STEPS[stage](&row, job));
        *steps += row.cost != NULL;
        last = &job->findings.items[i];
        PMAINT_TRY(pmaint__result_add_row(
            job->run->result, (pmaint_value[]){pmaint__integer(*steps), pmaint__text(row.holder),
                                               pmaint__text(row.path), pmaint__text(row.reason),
                                               pmaint__text(row.command), pmaint__text(row.cost)}));
    }
    return NULL;
}

pmaint_error *pmaint__report_erasure(pmaint_erasure *job)
{
    pmaint_result *result = job->run->result;
    int64_t steps = 0;

    for (pmaint_stage stage = 0; stage < PMAINT_STAGES; stage++)
        PMAINT_TRY(report_stage(&steps, job, stage));
    if (steps)
        pmaint__result_alert(result);
    PMAINT_TRY(pmaint__result_set_total(result, "clean", pmaint__boolean(!steps)));
    PMAINT_TRY(pmaint__result_set_total(result, "steps", pmaint__integer(steps)));
    return pmaint__result_set_total(
        result, "clean_from", pmaint__integer(job->witness ? job->witness->id : PMAINT_ABSENT));
}
