#include "commit/listed_partitions.h"
#include "format/tag.h"
#include "ops/new_branch.h"
#include "ops/procedures.h"
#include "paimonmaint/branch.h"
#include "reclaim/whole.h"
#include "table/schemas.h"

typedef struct request {
    const char *name;
    const pmaint_branch_options *options;
} request;

typedef struct creation {
    pmaint_new_branch branch;
    const char *tag; /* NULL for an empty branch. */
    bool ignores_existing;
} creation;

/* Newest first, so that the branch never shows an outdated schema as its current one. */
static pmaint_error *plan_schemas(pmaint_plan *plan, const creation *job, int64_t newest)
{
    pmaint_run *run = plan->run;
    const pmaint_schema *schema;
    const char *name;
    pmaint_ids ids;

    PMAINT_TRY(pmaint__read_schema(&schema, run->table, run->branch, newest, run->pool));
    PMAINT_TRY(pmaint__list_ids(&ids, run->table, run->branch, "schema", run->pool));
    for (size_t i = ids.count; i-- > 0;) {
        if (ids.items[i] > newest)
            continue;
        PMAINT_TRY(pmaint__format(&name, run->pool, "schema/schema-%" PRId64, ids.items[i]));
        PMAINT_TRY(pmaint__new_branch_copy(plan, &job->branch, "schema", run->branch, name));
    }
    return NULL;
}

/* The tag's snapshot can have expired, and after a rollback its id can be another commit's. */
static pmaint_error *plan_first_snapshot(pmaint_plan *plan, const creation *job,
                                         const pmaint_root *tag)
{
    pmaint_run *run = plan->run;
    const pmaint_root *snapshot;
    pmaint_bytes json;
    const char *id;

    PMAINT_TRY(pmaint__find_snapshot(&snapshot, run, run->branch, tag->id));
    if (pmaint__is_same_commit(snapshot, tag)) {
        json = snapshot->json;
        PMAINT_TRY(pmaint__plan_hold(plan, snapshot));
    } else {
        PMAINT_TRY(pmaint__untagged_json(&json, tag->json, run->pool));
    }
    PMAINT_TRY(pmaint__format(&id, run->pool, "%" PRId64, tag->id));
    return pmaint__new_branch_publish(plan, &job->branch, PMAINT_SNAPSHOT, id, json);
}

static pmaint_error *plan_from_tag(pmaint_plan *plan, const creation *job)
{
    pmaint_run *run = plan->run;
    const pmaint_root *tag;

    PMAINT_TRY(pmaint__find_root(&tag, run, PMAINT_TAG, run->branch, job->tag));
    if (!tag)
        return pmaint__fail(PMAINT_ENOTFOUND, "tag '%s' does not exist", job->tag);
    PMAINT_TRY(pmaint__require_whole(run, tag, PMAINT_ITS_LISTS));
    PMAINT_TRY(pmaint__plan_hold(plan, tag));
    PMAINT_TRY(plan_schemas(plan, job, tag->snapshot->schema_id));
    PMAINT_TRY(pmaint__new_branch_publish(plan, &job->branch, PMAINT_TAG, tag->name, tag->json));
    return plan_first_snapshot(plan, job, tag);
}

static pmaint_error *claim(pmaint_plan *plan, void *payload)
{
    return pmaint__new_branch_claim(&((creation *)payload)->branch, plan->run);
}

static pmaint_error *plan_creation(pmaint_plan *plan, void *payload)
{
    pmaint_run *run = plan->run;
    creation *job = payload;
    pmaint_error *err = pmaint__new_branch_inspect(&job->branch, run);

    if (pmaint__is(err, PMAINT_EEXIST) && job->ignores_existing) {
        pmaint_error_free(err);
        return pmaint__warn(run, "branch '%s' already exists, and is left alone", job->branch.name);
    }
    PMAINT_TRY(err);
    plan->recheck = claim;
    return job->tag ? plan_from_tag(plan, job) : plan_schemas(plan, job, run->schema->id);
}

static pmaint_error *publish(pmaint_run *run, void *payload)
{
    creation *job = payload;

    PMAINT_TRY(pmaint__reclaim(run, plan_creation, job));
    return pmaint__new_branch_release(&job->branch, run);
}

static pmaint_error *create(pmaint_run *run, const void *arguments)
{
    const request *asked = arguments;
    creation job = {.branch.name = asked->name};
    pmaint_branch_options given;

    PMAINT_TRY(pmaint__copy_options(&given, sizeof given, asked->options,
                                    PMAINT_BRANCH_TAG | PMAINT_BRANCH_IGNORE_IF_EXISTS));
    PMAINT_TRY(pmaint__check_new_branch_name(asked->name));
    job.ignores_existing = given.set & PMAINT_BRANCH_IGNORE_IF_EXISTS;
    if ((given.set & PMAINT_BRANCH_TAG) && !pmaint__is_blank(given.tag)) {
        job.tag = given.tag;
        PMAINT_TRY(pmaint__check_name("tag", job.tag));
        PMAINT_TRY(pmaint__format(&job.branch.origin, run->pool,
                                  "create_branch from tag '%s' of '%s'", job.tag, run->branch));
    } else {
        PMAINT_TRY(pmaint__format(&job.branch.origin, run->pool,
                                  "create_branch from the schemas of '%s'", run->branch));
    }
    return pmaint__with_partitions_relisted(run, &asked->name, 1, publish, &job);
}

pmaint_status pmaint_create_branch(pmaint_result **out, pmaint_table *table, const char *name,
                                   const pmaint_branch_options *options, pmaint_call *call,
                                   pmaint_error **err)
{
    static const pmaint_operation CREATE = {"create_branch", create};

    return pmaint__run(out, table, &CREATE, &(request){name, options}, call, err);
}

static pmaint_status run_procedure(pmaint_result **out, pmaint_table *table,
                                   const pmaint_arguments *arguments, pmaint_call *call,
                                   void *payload, pmaint_error **err)
{
    pmaint_branch_options options = PMAINT_BRANCH_OPTIONS_INIT;

    (void)payload;
    options.set = PMAINT_BRANCH_TAG;
    options.tag = pmaint__argument_text(arguments, "tag_name");
    if (pmaint__argument_is_true(arguments, "ignore_if_exists"))
        options.set |= PMAINT_BRANCH_IGNORE_IF_EXISTS;
    return pmaint_create_branch(out, table, pmaint__argument_text(arguments, "branch_name"),
                                &options, call, err);
}

static const pmaint_parameter PARAMETERS[] = {
    {"branch_name", "branch", PMAINT_TYPE_TEXT, PMAINT_PARAMETER_REQUIRED,
     "The name of the new branch."},
    {"tag_name", "tag", PMAINT_TYPE_TEXT, 0,
     "The tag that it starts at. Default: it has the schemas, and no data."},
    {"ignore_if_exists", "ignoreIfExists", PMAINT_TYPE_BOOLEAN, 0,
     "Leave a branch of that name alone, instead of failing."},
    {NULL},
};

const pmaint_procedure pmaint__create_branch_procedure = {
    .struct_size = sizeof(pmaint_procedure),
    .flags = PMAINT_PROCEDURE_CHANGES,
    .name = "create_branch",
    .summary = "Create a branch, empty or from a tag",
    .description = "No data is copied: all branches share the table's files.",
    .parameters = PARAMETERS,
    .run = run_procedure,
};
