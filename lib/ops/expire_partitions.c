#include "base/zone.h"
#include "commit/gate.h"
#include "format/options.h"
#include "format/partition_time.h"
#include "format/value_text.h"
#include "ops/dropping.h"
#include "ops/procedures.h"
#include "paimonmaint/partition.h"

#define KNOWN_OPTIONS                                                           \
    (PMAINT_EXPIRE_PARTITIONS_EXPIRATION | PMAINT_EXPIRE_PARTITIONS_FORMATTER | \
     PMAINT_EXPIRE_PARTITIONS_PATTERN | PMAINT_EXPIRE_PARTITIONS_STRATEGY |     \
     PMAINT_EXPIRE_PARTITIONS_MAX_EXPIRES)

typedef struct candidate {
    const pmaint_partition_sum *sum;
    const char *values; /* Joined by commas, which is what Java orders them by. */
} candidate;

typedef struct expiry {
    bool by_update_time;
    pmaint_time_rule rule;
    int64_t cutoff_wall_ms;
    int64_t allowance; /* What is left of the limit. */
    int64_t batch_size;

    /* The last selection, whose pool the next one clears. */
    apr_pool_t *pool;
    PMAINT_VECTOR(candidate) due;
    pmaint_changes undated;
    int64_t taken;
} expiry;

/* Fills in, from the table's options, whatever the caller has not given. */
static pmaint_error *complete_options(pmaint_expire_partitions_options *out,
                                      const pmaint_properties *table,
                                      const pmaint_expire_partitions_options *theirs)
{
    PMAINT_TRY(pmaint__copy_options(out, sizeof *out, theirs, KNOWN_OPTIONS));
    if (!(out->set & PMAINT_EXPIRE_PARTITIONS_FORMATTER))
        out->formatter = pmaint__option_text(table, "partition.timestamp-formatter");
    if (!(out->set & PMAINT_EXPIRE_PARTITIONS_PATTERN))
        out->pattern = pmaint__option_text(table, "partition.timestamp-pattern");
    if (!(out->set & PMAINT_EXPIRE_PARTITIONS_STRATEGY) || !out->strategy)
        out->strategy = pmaint__option_text(table, "partition.expiration-strategy");
    if (!(out->set & PMAINT_EXPIRE_PARTITIONS_EXPIRATION))
        PMAINT_TRY(pmaint__option_number(&out->expiration_ms, table, "partition.expiration-time"));
    if (!(out->set & PMAINT_EXPIRE_PARTITIONS_MAX_EXPIRES))
        PMAINT_TRY(pmaint__option_number(&out->max_expires, table, "partition.expiration-max-num"));
    if (out->expiration_ms == PMAINT_ABSENT)
        return pmaint__fail(PMAINT_EINVAL, "give expiration_time, or set the table option "
                                           "'partition.expiration-time'");
    if (out->expiration_ms < 0 || out->max_expires < 0)
        return pmaint__fail(PMAINT_EINVAL, "%s must not be negative",
                            out->max_expires < 0 ? "max_expires" : "expiration_time");
    return NULL;
}

static pmaint_error *configure(expiry *job, const pmaint_run *run,
                               const pmaint_expire_partitions_options *theirs)
{
    pmaint_expire_partitions_options options;

    PMAINT_TRY(complete_options(&options, run->options, theirs));
    PMAINT_TRY(
        pmaint__option_number(&job->batch_size, run->options, "partition.expiration-batch-size"));
    /* A dry run has no snapshot of one batch on which to draft the next. */
    if (job->batch_size <= 0 || run->call->dry_run)
        job->batch_size = INT64_MAX;
    job->allowance = options.max_expires;
    job->cutoff_wall_ms = pmaint__time_subtract(
        pmaint__zone_to_wall(run->context->zone, run->now_ms), options.expiration_ms);
    job->by_update_time = pmaint__equal_ignoring_case(options.strategy, "update-time");
    if (job->by_update_time)
        return NULL;
    if (!pmaint__equal_ignoring_case(options.strategy, "values-time"))
        return pmaint__fail(PMAINT_EINVAL,
                            "the strategy '%s' is neither values-time nor update-time",
                            options.strategy);
    return pmaint__time_rule_make(&job->rule, &run->partitioning, options.pattern,
                                  options.formatter, run->pool);
}

static pmaint_error *join_values(const char **out, const pmaint_partitioning *partitioning,
                                 pmaint_bytes partition, apr_pool_t *pool)
{
    const pmaint_datum *values;
    pmaint_buffer joined = {0};
    pmaint_bytes text;

    PMAINT_TRY(pmaint__partition_read(&values, &partitioning->keys, partition, pool));
    for (size_t i = 0; i < partitioning->keys.count; i++) {
        pmaint_data_type type = partitioning->keys.items[i].type;

        PMAINT_TRY(
            pmaint__value_text(&text, &values[i], type, type.root != PMAINT_BINARY, NULL, pool));
        if (values[i].is_null)
            text = pmaint__bytes(partitioning->default_name);
        PMAINT_TRY(pmaint__append_format(&joined, pool, "%s%.*s", i ? "," : "", PMAINT_SHOW(text)));
    }
    *out = pmaint__buffer_text(&joined);
    return NULL;
}

/* In UTF-16, the characters from U+E000 to U+FFFF come after all others. */
static int utf16_rank(char byte)
{
    unsigned char value = (unsigned char)byte;

    return value == 0xee || value == 0xef ? value + 0x10 : value;
}

static int order_candidates(const void *left, const void *right)
{
    const candidate *a = left, *b = right;
    size_t at = 0;

    while (a->values[at] && a->values[at] == b->values[at])
        at++;

    int order = utf16_rank(a->values[at]) - utf16_rank(b->values[at]);
    return order ? order : PMAINT_ORDER(a->sum, b->sum);
}

static pmaint_error *judge(expiry *job, const pmaint_run *run, const pmaint_partition_sum *sum)
{
    int64_t wall_ms = sum->last_created_wall_ms;
    const char *problem = wall_ms == PMAINT_ABSENT ? "a file of it has no creation time" : NULL;
    const char *text;

    if (!job->by_update_time)
        PMAINT_TRY(
            pmaint__partition_time(&wall_ms, &problem, &job->rule, sum->partition, job->pool));
    if (problem) {
        PMAINT_TRY(pmaint__partition_label(&text, &run->partitioning, sum->partition, job->pool));
        PMAINT_PUSH(&job->undated, job->pool,
                    (pmaint_change){PMAINT_KEEP, "partition", text, sum->bytes, problem});
    } else if (wall_ms < job->cutoff_wall_ms) {
        PMAINT_TRY(join_values(&text, &run->partitioning, sum->partition, job->pool));
        PMAINT_PUSH(&job->due, job->pool, (candidate){sum, text});
    }
    return NULL;
}

/* It selects anew each time: whoever has won a race may have written to an idle partition. */
static pmaint_error *draft_batch(pmaint_draft *draft, void *payload)
{
    expiry *job = payload;
    const char *reason = job->by_update_time ? "it was last written before the cut-off"
                                             : "its time is before the cut-off";
    pmaint_partition_sums sums;

    apr_pool_clear(job->pool);
    memset(&job->due, 0, sizeof job->due);
    job->undated = (pmaint_changes){0};
    PMAINT_TRY(pmaint__sum_partitions(&sums, draft->run, &draft->base,
                                      job->by_update_time ? PMAINT_BY_DATED_PARTITION
                                                          : PMAINT_BY_PARTITION));
    for (size_t i = 0; i < sums.count; i++)
        PMAINT_TRY(judge(job, draft->run, &sums.items[i]));
    PMAINT_SORT(&job->due, order_candidates);
    job->taken = PMAINT_MIN(PMAINT_MIN(job->allowance, job->batch_size), (int64_t)job->due.count);
    for (size_t i = 0; i < job->due.count && (int64_t)i < job->taken; i++)
        PMAINT_TRY(pmaint__draft_note_drop(draft, job->due.items[i].sum, reason));
    draft->expires_partitions = true;
    return pmaint__draft_noted_drops(draft);
}

static pmaint_error *report_undated(pmaint_run *run, const pmaint_changes *undated)
{
    if (!undated->count)
        return NULL;
    PMAINT_TRY(pmaint__changes_add(run->result, run->table, undated->items, undated->count));
    if (undated->count == 1)
        return pmaint__warn(run, "partition %s stays, since its time is unknown: %s",
                            undated->items[0].path, undated->items[0].reason);
    return pmaint__warn(run, "%zu partitions stay, since their time is unknown, such as %s: %s",
                        undated->count, undated->items[0].path, undated->items[0].reason);
}

static pmaint_error *drop_batches(pmaint_run *run, expiry *job)
{
    int64_t overdue;

    do {
        PMAINT_TRY(pmaint__commit(run, draft_batch, job));
        job->allowance -= job->taken;
        overdue = (int64_t)job->due.count - job->taken;
        PMAINT_TRY(pmaint__result_set_total(run->result, "overdue", pmaint__integer(overdue)));
    } while (overdue && job->allowance);
    return report_undated(run, &job->undated);
}

static pmaint_error *expire(pmaint_run *run, const void *options)
{
    expiry job = {0};

    PMAINT_TRY(pmaint__need_droppable_partitions(run));
    PMAINT_TRY(configure(&job, run, options));
    PMAINT_TRY(pmaint__note_setting(
        run, "cutoff_ms", pmaint__zone_to_instant(run->context->zone, job.cutoff_wall_ms)));
    PMAINT_TRY(pmaint__gate_whole(run, expire, options));
    PMAINT_TRY(pmaint__pool_create(&job.pool, run->pool));

    pmaint_error *err = drop_batches(run, &job);
    if (err && !pmaint_result_row_count(run->result))
        return err;
    err = pmaint__first(err, pmaint__report_drops(run));
    return pmaint__first(err,
                         pmaint__report_cutoff(
                             run, pmaint__zone_to_instant(run->context->zone, job.cutoff_wall_ms)));
}

pmaint_status pmaint_expire_partitions(pmaint_result **out, pmaint_table *table,
                                       const pmaint_expire_partitions_options *options,
                                       pmaint_call *call, pmaint_error **err)
{
    static const pmaint_operation EXPIRE = {"expire_partitions", expire};

    return pmaint__run(out, table, &EXPIRE, options, call, err);
}

static pmaint_status run_procedure(pmaint_result **out, pmaint_table *table,
                                   const pmaint_arguments *arguments, pmaint_call *call,
                                   void *payload, pmaint_error **err)
{
    pmaint_expire_partitions_options options = PMAINT_EXPIRE_PARTITIONS_OPTIONS_INIT;

    (void)payload;
    options.formatter = pmaint__argument_text(arguments, "timestamp_formatter");
    options.pattern = pmaint__argument_text(arguments, "timestamp_pattern");
    options.strategy = pmaint__argument_text(arguments, "expire_strategy");
    options.set = (options.formatter ? PMAINT_EXPIRE_PARTITIONS_FORMATTER : 0) |
                  (options.pattern ? PMAINT_EXPIRE_PARTITIONS_PATTERN : 0) |
                  (options.strategy ? PMAINT_EXPIRE_PARTITIONS_STRATEGY : 0);
    options.set |= pmaint__argument_integer(&options.expiration_ms, arguments, "expiration_time",
                                            PMAINT_EXPIRE_PARTITIONS_EXPIRATION);
    options.set |= pmaint__argument_integer(&options.max_expires, arguments, "max_expires",
                                            PMAINT_EXPIRE_PARTITIONS_MAX_EXPIRES);
    return pmaint_expire_partitions(out, table, &options, call, err);
}

static const pmaint_parameter PARAMETERS[] = {
    {"expiration_time", NULL, PMAINT_TYPE_DURATION, 0,
     "Drop the partitions that are older than this. Default: partition.expiration-time."},
    {"timestamp_formatter", NULL, PMAINT_TYPE_TEXT, 0,
     "How a partition's time is written, such as yyyyMMdd. Default: "
     "partition.timestamp-formatter, or yyyy-M-d with an optional H:m:s."},
    {"timestamp_pattern", NULL, PMAINT_TYPE_TEXT, 0,
     "Which keys make up that time, such as '$year-$month-$day'. Default: "
     "partition.timestamp-pattern, or the first key."},
    {"expire_strategy", NULL, PMAINT_TYPE_TEXT, 0,
     "values-time goes by a partition's values, update-time by its newest file. Default: "
     "partition.expiration-strategy, or values-time.",
     "values-time,update-time"},
    {"max_expires", NULL, PMAINT_TYPE_INTEGER, 0,
     "Drop at most this many in one run. Default: partition.expiration-max-num, or 100."},
    {"options", NULL, PMAINT_TYPE_TEXT, 0, PMAINT_OPTIONS_HELP},
    {NULL},
};

const pmaint_procedure pmaint__expire_partitions_procedure = {
    .struct_size = sizeof(pmaint_procedure),
    .flags = PMAINT_PROCEDURE_DELETES | PMAINT_PROCEDURE_REWRITES_STATE,
    .name = "expire_partitions",
    .summary = "Drop the partitions that are older than the expiration time",
    .description = "A drop is a commit: the files go when the snapshots and tags that use them do. "
                   "A partition whose time cannot be read stays, and is listed.",
    .parameters = PARAMETERS,
    .run = run_procedure,
};
