#include "commit/listed_partitions.h"
#include "ops/new_branch.h"
#include "ops/procedures.h"
#include "paimonmaint/branch.h"

typedef struct request {
    const char *const *names;
    size_t count;
    const char *list; /* Instead of the names: they, with commas between. */
} request;

typedef struct deletion {
    pmaint_strings names;
    const char *list;
    /* A file that lasts until the run is done, so that a second run excuses the branches gone. */
    const char *note;
} deletion;

static pmaint_error *locate_note(deletion *job, const pmaint_run *run)
{
    PMAINT_TRY(pmaint__join(&job->list, &job->names, "\n", run->pool));
    PMAINT_TRY(pmaint__format(&job->note, run->pool, PMAINT_STATE_FOLDER "/deleting-%016" PRIx64,
                              pmaint__hash(pmaint__bytes(job->list), 0)));
    return pmaint__resolve(&job->note, run->table, job->note, run->pool);
}

static pmaint_error *write_note(pmaint_plan *plan, void *payload)
{
    const deletion *job = payload;

    return pmaint__write_file(plan->run->context, job->note, pmaint__bytes(job->list), 0);
}

static pmaint_error *excuse_absence(const deletion *job, const pmaint_run *run, const char *name)
{
    pmaint_file_info info;
    pmaint_error *err = pmaint__stat(&info, run->context, job->note);

    if (!pmaint__is(err, PMAINT_ENOTFOUND))
        return err;
    pmaint_error_free(err);
    return pmaint__fail(PMAINT_ENOTFOUND, "branch '%s' does not exist", name);
}

static pmaint_error *plan_deletion(pmaint_plan *plan, void *payload)
{
    const deletion *job = payload;
    const pmaint_strings *names = &job->names;
    pmaint_run *run = plan->run;
    pmaint_branch_folder *folders;
    const char *emptied = NULL;

    PMAINT_ALLOC(folders, names->count, run->pool);
    for (size_t i = 0; i < names->count; i++) {
        PMAINT_TRY(pmaint__read_branch_folder(&folders[i], run, names->items[i]));
        if (!folders[i].exists)
            PMAINT_TRY(excuse_absence(job, run, names->items[i]));
        PMAINT_TRY(pmaint__refuse_half_moved_branch(run, &folders[i], names));
        if (folders[i].has_lost_snapshots)
            emptied = names->items[i];
    }
    PMAINT_TRY(pmaint__refuse_needed_branches(run, names));

    /* While such a branch exists, no file can be shown to be unused. */
    if (emptied)
        PMAINT_TRY(pmaint__warn(run,
                                "branch '%s' has lost its snapshots, so data files and manifests "
                                "are left to remove_orphan_files",
                                emptied));
    plan->adopts = !emptied;
    plan->recheck = write_note;
    for (size_t i = 0; i < names->count; i++)
        PMAINT_TRY(
            pmaint__plan_branch_removal(plan, &folders[i], !emptied, "its branch is deleted"));
    return NULL;
}

static pmaint_error *add_name(pmaint_strings *names, const char *name, apr_pool_t *pool)
{
    PMAINT_TRY(pmaint__check_branch_name(name));
    if (!pmaint__strings_contain(names, name))
        PMAINT_PUSH(names, pool, name);
    return NULL;
}

/* Blanks can be part of a name, so nothing is trimmed. */
static pmaint_error *add_listed_names(pmaint_strings *names, const char *list, apr_pool_t *pool)
{
    for (;;) {
        size_t length = strcspn(list, ",");
        const char *name;

        PMAINT_TRY(pmaint__copy(&name, (pmaint_bytes){list, length}, pool));
        PMAINT_TRY(add_name(names, name, pool));
        if (!list[length])
            return NULL;
        list += length + 1;
    }
}

static pmaint_error *remove_all(pmaint_run *run, void *payload)
{
    deletion *job = payload;

    PMAINT_TRY(pmaint__reclaim(run, plan_deletion, job));
    if (run->call->dry_run)
        return NULL;
    for (size_t i = 0; i < job->names.count; i++)
        PMAINT_TRY(pmaint__require_branch_gone(run, job->names.items[i]));
    PMAINT_TRY(pmaint__remove_file(run->context, job->note, 0));
    return pmaint__records_tidy(run);
}

static pmaint_error *delete_branches(pmaint_run *run, const void *arguments)
{
    const request *asked = arguments;
    deletion job = {0};

    if (asked->list)
        PMAINT_TRY(add_listed_names(&job.names, asked->list, run->pool));
    for (size_t i = 0; asked->names && i < asked->count; i++)
        PMAINT_TRY(add_name(&job.names, asked->names[i], run->pool));
    if (!job.names.count)
        return pmaint__fail(PMAINT_EINVAL, "name at least one branch to delete");
    PMAINT_TRY(locate_note(&job, run));
    return pmaint__with_partitions_relisted(run, job.names.items, job.names.count, remove_all,
                                            &job);
}

static const pmaint_operation DELETE = {"delete_branch", delete_branches};

pmaint_status pmaint_delete_branches(pmaint_result **out, pmaint_table *table,
                                     const char *const *names, size_t count, pmaint_call *call,
                                     pmaint_error **err)
{
    return pmaint__run(out, table, &DELETE, &(request){names, count}, call, err);
}

static pmaint_status run_procedure(pmaint_result **out, pmaint_table *table,
                                   const pmaint_arguments *arguments, pmaint_call *call,
                                   void *payload, pmaint_error **err)
{
    const request asked = {.list = pmaint__argument_text(arguments, "branch_name")};

    (void)payload;
    return pmaint__run(out, table, &DELETE, &asked, call, err);
}

static const pmaint_parameter PARAMETERS[] = {
    {"branch_name", "branch", PMAINT_TYPE_TEXT, PMAINT_PARAMETER_REQUIRED,
     "The branch, or several with commas between."},
    {NULL},
};

const pmaint_procedure pmaint__delete_branch_procedure = {
    .struct_size = sizeof(pmaint_procedure),
    .flags = PMAINT_PROCEDURE_DELETES,
    .name = "delete_branch",
    .summary = "Delete branches, and the files that only they use",
    .description = "It also removes a branch that is half made or damaged. A branch that a table "
                   "option such as scan.fallback-branch names is refused.",
    .parameters = PARAMETERS,
    .run = run_procedure,
};
