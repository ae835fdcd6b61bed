#include "ops/set_options.h"

#include "base/utf8.h"
#include "commit/catalog_entry.h"
#include "commit/gate.h"
#include "commit/publish.h"
#include "format/option_rules.h"
#include "format/options.h"
#include "format/partition_time.h"
#include "ops/procedures.h"
#include "paimonmaint/schema.h"
#include "table/lake.h"
#include "table/manifests.h"
#include "table/schemas.h"

#define MANIFEST_FORMAT "manifest.format"

typedef struct request {
    const pmaint_properties *set;
    const char *const *reset;
    size_t reset_count;
    bool follows_conversion;
    bool only_checks;
} request;

typedef struct edition {
    pmaint_run *run;
    const request *asked;
    const pmaint_schema *before;
    json_t *json;
    json_t *options; /* Part of `json`. */
    pmaint_changes changes;
} edition;

/* A key that the table stores is no slip, whatever it resembles, or it could never be reset. */
static pmaint_error *check_key(const edition *job, const char *key)
{
    if (!key || !*key || pmaint__trim(pmaint__bytes(key)).size != strlen(key))
        return pmaint__fail(PMAINT_EINVAL, "an option's key must not be empty or padded");
    return pmaint_properties_get(job->before->options, key) ? NULL
                                                            : pmaint__refuse_option_slip(key);
}

/* A NULL value removes the key. */
static pmaint_error *store(edition *job, const char *key, const char *value)
{
    const char *old = json_string_value(json_object_get(job->options, key));
    pmaint_change change = {old ? PMAINT_UPDATE : PMAINT_CREATE, "option", key, PMAINT_UNKNOWN};
    apr_pool_t *pool = job->run->pool;

    if (pmaint__equal(old, value))
        return NULL;
    /* The values are not shown, since an option can be a secret. */
    change.reason = value ? "it is set" : "it is reset";
    change.action = value ? change.action : PMAINT_UPDATE;
    PMAINT_PUSH(&job->changes, pool, change);
    if (value && !(pmaint__is_utf8(pmaint__bytes(key)) && pmaint__is_utf8(pmaint__bytes(value))))
        return pmaint__fail(PMAINT_EINVAL, "cannot store the table option '%s': is it UTF-8?", key);
    if (value ? json_object_set_new(job->options, key, json_string(value))
              : json_object_del(job->options, key))
        return pmaint__out_of_memory();
    return NULL;
}

/* An option can be stored under its older key too, which must not contradict or outlive it. */
static pmaint_error *store_all_spellings(edition *job, const char *key, const char *value)
{
    const pmaint_option *option = pmaint__option_find(key);
    const char *other = NULL;

    if (option)
        other = pmaint__equal(key, option->key) ? option->old_key : option->key;
    if (other && json_object_get(job->options, other))
        PMAINT_TRY(store(job, other, value));
    return store(job, key, value);
}

/* Java cannot read a table whose option names a branch that is not there. */
static pmaint_error *check_named_branch(const edition *job, const char *key, const char *value)
{
    const pmaint_schema *schema;

    if (!pmaint__equal(key, "scan.fallback-branch") && !pmaint__equal(key, "scan.primary-branch"))
        return NULL;
    PMAINT_TRY(pmaint__check_name("branch", value));
    PMAINT_TRY_AS(pmaint__current_schema(&schema, job->run->table, value, job->run->pool),
                  "table option '%s'", key);
    return NULL;
}

static bool has_column(const pmaint_schema *schema, const char *name)
{
    for (size_t i = 0; i < schema->fields.count; i++)
        if (pmaint__equal(schema->fields.items[i].name, name))
            return true;
    return false;
}

/* Java refuses a schema whose option names a column that is not there. */
static pmaint_error *check_named_columns(const edition *job, const char *key, const char *value)
{
    pmaint_strings names = {0};

    if (pmaint__equal(key, "bucket-key") || pmaint__equal(key, "sequence.field"))
        PMAINT_TRY(pmaint__split(&names, value, ',', job->run->pool));
    else if (pmaint__equal(key, "rowkind.field") || pmaint__equal(key, "record-level.time-field"))
        PMAINT_PUSH(&names, job->run->pool, value);
    for (size_t i = 0; i < names.count; i++)
        if (!has_column(job->before, names.items[i]))
            return pmaint__fail(PMAINT_EINVAL, "table option '%s': the table has no column '%s'",
                                key, names.items[i]);
    return NULL;
}

/* Otherwise the slip would show only at the next expiry, and stop it. */
static pmaint_error *check_partition_time(const edition *job, const char *key, const char *value)
{
    const pmaint_run *run = job->run;
    const char *pattern = pmaint__equal(key, "partition.timestamp-pattern") ? value : NULL;
    const char *formatter = pmaint__equal(key, "partition.timestamp-formatter") ? value : NULL;
    pmaint_time_rule unused;

    if (pattern && !*pattern)
        return pmaint__fail(PMAINT_EINVAL,
                            "the table option '%s' is empty; in a shell, put it in single quotes",
                            key);
    if ((pattern || formatter) && run->partitioning.keys.count)
        PMAINT_TRY_AS(
            pmaint__time_rule_make(&unused, &run->partitioning, pattern, formatter, run->pool),
            "table option '%s'", key);
    return NULL;
}

static pmaint_error *set_one(edition *job, const char *key, const char *value)
{
    PMAINT_TRY(check_key(job, key));
    PMAINT_TRY(pmaint__check_option_value(key, value, job->run->pool));
    PMAINT_TRY(check_named_branch(job, key, value));
    PMAINT_TRY(check_named_columns(job, key, value));
    PMAINT_TRY(check_partition_time(job, key, value));
    if (!pmaint__option_is_known(key))
        PMAINT_TRY(pmaint__warn(
            job->run, "the table option '%s' is not known here, so its value is not checked", key));
    return store_all_spellings(job, key, value);
}

static pmaint_error *reset_one(edition *job, const char *key)
{
    PMAINT_TRY(check_key(job, key));
    if (strchr(key, '=') && !json_object_get(job->options, key))
        return pmaint__fail(PMAINT_EINVAL, "a reset takes a key alone, with no '='");
    if (pmaint_properties_get(job->asked->set, key))
        return pmaint__fail(PMAINT_EINVAL, "the table option '%s' is both set and reset", key);
    return store_all_spellings(job, key, NULL);
}

static pmaint_error *edit(pmaint_bytes *out, edition *job)
{
    const request *asked = job->asked;

    PMAINT_TRY(pmaint__json_parse(&job->json, job->before->json));
    if (!json_is_object(json_object_get(job->json, "options")) &&
        json_object_set_new(job->json, "options", json_object()))
        return pmaint__out_of_memory();
    job->options = json_object_get(job->json, "options");
    for (size_t i = 0; i < asked->reset_count; i++)
        PMAINT_TRY(reset_one(job, asked->reset[i]));
    for (size_t i = 0; i < pmaint_properties_count(asked->set); i++)
        PMAINT_TRY(set_one(job, pmaint_properties_key(asked->set, i),
                           pmaint_properties_value(asked->set, i)));
    if (json_object_set_new(job->json, "id", json_integer(pmaint__time_add(job->before->id, 1))) ||
        json_object_set_new(job->json, "timeMillis", json_integer(pmaint__now(job->run->context))))
        return pmaint__out_of_memory();
    return pmaint__json_dump(out, job->json, JSON_INDENT(2), job->run->pool);
}

static pmaint_error *note_snapshots(bool *found, pmaint_run *run, const char *branch)
{
    pmaint_ids ids;

    PMAINT_TRY(pmaint__list_ids(&ids, run->table, branch, "snapshot", run->pool));
    *found |= ids.count > 0;
    return NULL;
}

/* Up to 2.0, Java reads every manifest in the format that the option names. */
static pmaint_error *check_manifest_format(const edition *job, const pmaint_schema *after)
{
    const char *wanted = pmaint__option_text(after->options, MANIFEST_FORMAT), *stored;
    const pmaint_root *latest = NULL;
    pmaint_run *run = job->run;
    pmaint_ids ids;

    if (job->asked->follows_conversion ||
        pmaint__option_is(job->before->options, MANIFEST_FORMAT, wanted))
        return NULL;
    PMAINT_TRY(pmaint__list_ids(&ids, run->table, run->branch, "snapshot", run->pool));
    if (ids.count)
        PMAINT_TRY(pmaint__find_snapshot(&latest, run, run->branch, ids.items[ids.count - 1]));
    if (!latest)
        return NULL;
    PMAINT_TRY(pmaint__root_check(latest));
    PMAINT_TRY(pmaint__peek_format(&stored, run->table, latest->snapshot->delta.name, run->pool));
    if (pmaint__equal_ignoring_case(stored, wanted))
        return NULL;
    return pmaint__fail(PMAINT_EREFUSED,
                        "table option '" MANIFEST_FORMAT "': the manifests of %s are %s, and Java "
                        "could no longer read them%s",
                        latest->label, stored,
                        pmaint__is_avro(stored) ? "" : "; use compact_manifest --to avro");
}

static pmaint_error *check_alteration(const edition *job, const pmaint_schema *after)
{
    pmaint_alteration change = {job->before, after->options};
    pmaint_run *run = job->run;
    pmaint_strings branches = {0};

    PMAINT_TRY(pmaint__check_lake_options(run, job->before->options, after->options));
    PMAINT_TRY(note_snapshots(&change.branch_has_snapshots, run, run->branch));
    change.table_has_snapshots = change.branch_has_snapshots;
    if (!change.table_has_snapshots)
        PMAINT_TRY(pmaint__list_branches(&branches, run));
    PMAINT_PUSH(&branches, run->pool, PMAINT_MAIN);
    for (size_t i = 0; i < branches.count && !change.table_has_snapshots; i++)
        PMAINT_TRY(note_snapshots(&change.table_has_snapshots, run, branches.items[i]));
    PMAINT_TRY(pmaint__check_alteration(&change));
    PMAINT_TRY(check_manifest_format(job, after));
    if (change.branch_has_snapshots &&
        !pmaint__equal(pmaint_properties_get(job->before->options, "bucket"),
                       pmaint_properties_get(after->options, "bucket")))
        return pmaint__warn(run, "'bucket' moves no data: rescale each existing partition before "
                                 "writing to it");
    return NULL;
}

static pmaint_error *try_edition(pmaint_run *run, const request *asked)
{
    edition job = {run, asked};
    pmaint_publication file = {0};
    pmaint_schema *after;

    PMAINT_TRY(pmaint__current_schema(&job.before, run->table, run->branch, run->pool));
    pmaint_error *err = edit(&file.content, &job);
    json_decref(job.json);
    PMAINT_TRY(err);
    if (!job.changes.count)
        return pmaint__result_set_total(run->result, "schema_id", pmaint__integer(job.before->id));

    PMAINT_TRY(pmaint__schema_parse(&after, file.content, run->pool));
    PMAINT_TRY(check_alteration(&job, after));
    if (asked->only_checks)
        return NULL;
    PMAINT_TRY(
        pmaint__in_branch(&file.path, run->branch, run->pool, "schema/schema-%" PRId64, after->id));
    PMAINT_PUSH(&job.changes, run->pool,
                (pmaint_change){PMAINT_CREATE, "schema", file.path, (int64_t)file.content.size,
                                "it has the new options"});
    PMAINT_TRY(pmaint__gate(run, job.changes.items, job.changes.count));
    if (!run->call->dry_run)
        PMAINT_TRY(pmaint__publish(run, &file));
    PMAINT_TRY(pmaint__warn_if_unguarded(run));
    PMAINT_TRY(pmaint__changes_add(run->result, run->table, job.changes.items, job.changes.count));
    PMAINT_TRY(pmaint__update_catalog_entry(run, job.before));
    return pmaint__result_set_total(run->result, "schema_id", pmaint__integer(after->id));
}

static pmaint_error *set_options(pmaint_run *run, const void *arguments)
{
    const request *asked = arguments;

    if (asked->reset_count ? !asked->reset : !pmaint_properties_count(asked->set))
        return pmaint__fail(PMAINT_EINVAL, "name at least one option to set or to reset");
    for (int round = 0;; round++) {
        pmaint_error *err = try_edition(run, asked);

        if (!pmaint__is(err, PMAINT_ECONFLICT) || round + 1 == PMAINT_MOST_ATTEMPTS)
            return err;
        pmaint_error_free(err);
        PMAINT_TRY(pmaint__back_off(run, round));
    }
}

pmaint_error *pmaint__declare_avro_manifests(pmaint_run *run, bool only_checks)
{
    const pmaint_schema *schema;
    pmaint_properties *set;

    PMAINT_TRY(pmaint__current_schema(&schema, run->table, run->branch, run->pool));
    if (pmaint__option_is(schema->options, MANIFEST_FORMAT, "avro"))
        return pmaint__result_set_total(run->result, "schema_id", pmaint__integer(schema->id));
    PMAINT_TRY(pmaint__properties_create(&set, NULL, run->pool));
    PMAINT_TRY(pmaint__properties_parse_pair(set, MANIFEST_FORMAT "=avro"));
    return set_options(run,
                       &(request){set, .follows_conversion = true, .only_checks = only_checks});
}

pmaint_status pmaint_set_options(pmaint_result **out, pmaint_table *table,
                                 const pmaint_properties *set, const char *const *reset,
                                 size_t reset_count, pmaint_call *call, pmaint_error **err)
{
    static const pmaint_operation SET = {"set_options", set_options};

    return pmaint__run(out, table, &SET, &(request){set, reset, reset_count}, call, err);
}

static pmaint_error *set_from_arguments(pmaint_run *run, const void *arguments)
{
    const pmaint_value *value;
    pmaint_strings reset = {0};
    pmaint_properties *set;

    PMAINT_TRY(pmaint__properties_create(&set, NULL, run->pool));
    for (size_t i = 0; (value = pmaint_arguments_at(arguments, "set", i)); i++)
        PMAINT_TRY_AS(pmaint__properties_parse_pair(set, pmaint_value_text(value)),
                      "argument 'set'");
    for (size_t i = 0; (value = pmaint_arguments_at(arguments, "reset", i)); i++)
        PMAINT_PUSH(&reset, run->pool, pmaint_value_text(value));
    return set_options(run, &(request){set, reset.items, reset.count});
}

static pmaint_status run_procedure(pmaint_result **out, pmaint_table *table,
                                   const pmaint_arguments *arguments, pmaint_call *call,
                                   void *payload, pmaint_error **err)
{
    static const pmaint_operation SET = {"set_options", set_from_arguments};

    (void)payload;
    return pmaint__run(out, table, &SET, arguments, call, err);
}

static const pmaint_parameter PARAMETERS[] = {
    {"set", NULL, PMAINT_TYPE_TEXT, PMAINT_PARAMETER_REPEATED, "An option to store, as key=value."},
    {"reset", NULL, PMAINT_TYPE_TEXT, PMAINT_PARAMETER_REPEATED,
     "The key of an option that returns to its default."},
    {NULL},
};

const pmaint_procedure pmaint__set_options_procedure = {
    .struct_size = sizeof(pmaint_procedure),
    .flags = PMAINT_PROCEDURE_CHANGES,
    .name = "set_options",
    .summary = "Set and reset a table's options",
    .description = "It writes one new schema, or none if nothing changes. Bad values, "
                   "contradictions and options that cannot change are refused.",
    .parameters = PARAMETERS,
    .run = run_procedure,
};
