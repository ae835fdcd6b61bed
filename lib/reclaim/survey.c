#include "reclaim/survey.h"

#include "reclaim/journal.h"

#define MOST_PASSES 50

typedef struct pass {
    pmaint_run *run;
    pmaint_survey *survey;
    uint64_t outline; /* A hash of all but the snapshots and changelogs, which never stand still. */
    bool is_whole;
    bool is_unfinished_copy;
    const char *emptied; /* A branch that has lost all its snapshots. */
} pass;

static void outline(pass *now, pmaint_bytes bytes)
{
    now->outline = pmaint__hash(bytes, now->outline + 1);
}

static pmaint_error *read_kind(size_t *count, pass *now, pmaint_root_kind kind, const char *branch)
{
    pmaint_roots roots;
    bool complete;

    PMAINT_TRY(pmaint__read_roots(&roots, &complete, now->run, kind, branch));
    now->is_whole &= complete;
    for (size_t i = 0; i < roots.count; i++) {
        PMAINT_PUSH(&now->survey->roots, now->run->pool, roots.items[i]);
        if (kind == PMAINT_TAG) {
            outline(now, pmaint__bytes(roots.items[i]->path));
            outline(now, roots.items[i]->json);
        }
    }
    *count = roots.count;
    return NULL;
}

/* A listing can miss every snapshot of a busy table, which must not pass for a table without any.
 */
static pmaint_error *doubt_empty(pass *now, const char *branch)
{
    pmaint_run *run = now->run;
    pmaint_hint latest = {.exists = pmaint__is_main(branch) && run->saw_snapshots};
    pmaint_ids schemas = {0};

    if (!latest.exists)
        PMAINT_TRY(pmaint__read_hint(&latest, run, PMAINT_SNAPSHOT, branch, "LATEST"));
    if (!latest.exists)
        return NULL;
    /* Schemas come first and go last. Without one, the hint came late to a deleted branch. */
    PMAINT_TRY(pmaint__list_ids(&schemas, run->table, branch, "schema", run->pool));
    if (schemas.count || pmaint__is_main(branch)) {
        now->emptied = branch;
        now->is_whole = false;
    }
    return NULL;
}

/* In the order in which a root can turn into the next kind, so that it is seen as one of them. */
static pmaint_error *read_branch(pass *now, const char *branch)
{
    size_t count;

    outline(now, pmaint__bytes(branch));
    PMAINT_TRY(read_kind(&count, now, PMAINT_SNAPSHOT, branch));
    now->run->saw_snapshots |= count && pmaint__is_main(branch);
    if (!count)
        PMAINT_TRY(doubt_empty(now, branch));
    PMAINT_TRY(read_kind(&count, now, PMAINT_CHANGELOG, branch));
    return read_kind(&count, now, PMAINT_TAG, branch);
}

static pmaint_error *read_holds(pass *now)
{
    pmaint_survey *survey = now->survey;
    pmaint_records holds;

    survey->lapsed_holds = (pmaint_strings){0};
    PMAINT_TRY(pmaint__holds_read(&holds, &now->is_whole, &now->is_unfinished_copy, now->run));
    for (size_t i = 0; i < holds.count; i++) {
        const pmaint_record *hold = &holds.items[i];

        if (pmaint__hold_has_lapsed(hold, now->run)) {
            PMAINT_PUSH(&survey->lapsed_holds, now->run->pool, hold->path);
            continue;
        }
        outline(now, pmaint__bytes(hold->path));
        for (size_t j = 0; j < hold->roots.count; j++)
            PMAINT_PUSH(&survey->roots, now->run->pool, hold->roots.items[j].root);
    }
    return NULL;
}

static pmaint_error *make_pass(pass *now)
{
    pmaint_strings *branches = &now->survey->branches;

    PMAINT_TRY(read_branch(now, PMAINT_MAIN));
    PMAINT_TRY(pmaint__list_branches(branches, now->run));
    for (size_t i = 0; i < branches->count; i++)
        PMAINT_TRY(read_branch(now, branches->items[i]));
    return read_holds(now);
}

pmaint_error *pmaint__survey(pmaint_survey *out, pmaint_run *run, pmaint_rigour rigour)
{
    pass before = {0};

    *out = (pmaint_survey){0};
    for (int i = 0; i < MOST_PASSES; i++) {
        pass now = {.run = run, .survey = out, .is_whole = true};

        PMAINT_TRY(make_pass(&now));
        if (now.is_unfinished_copy)
            PMAINT_TRY(rigour == PMAINT_AS_IT_STANDS
                           ? pmaint__warn(run, PMAINT_COPY_IS_UNFINISHED)
                           : pmaint__fail(PMAINT_ECONFLICT, PMAINT_COPY_IS_UNFINISHED));
        pmaint__roots_arrange(&out->roots);
        if (now.is_whole && (rigour != PMAINT_AGREEING_PASSES ||
                             (before.is_whole && before.outline == now.outline)))
            return NULL;
        before = now;
    }
    if (before.emptied)
        return pmaint__fail(
            PMAINT_ECORRUPT,
            "branch '%s' has lost all its snapshots, so every file of it would look unused",
            before.emptied);
    return pmaint__fail(PMAINT_ECONFLICT,
                        "in each of %d looks at the table, a tag or branch changed, or a listed "
                        "root could not be opened, as a dangling link cannot",
                        MOST_PASSES);
}

static int order_roots(const void *left, const void *right)
{
    const pmaint_root *a = *(const pmaint_root *const *)left,
                      *b = *(const pmaint_root *const *)right;
    const int orders[] = {
        a->is_held - b->is_held,        pmaint__is_main(b->branch) - pmaint__is_main(a->branch),
        strcmp(a->branch, b->branch),   PMAINT_ORDER(a->id, b->id),
        PMAINT_ORDER(b->kind, a->kind), strcmp(a->name, b->name),
    };

    for (size_t i = 0; i < PMAINT_COUNT(orders); i++)
        if (orders[i])
            return orders[i];
    return 0;
}

void pmaint__roots_arrange(pmaint_roots *roots)
{
    size_t kept = 0;

    PMAINT_SORT(roots, order_roots);
    for (size_t i = 0; i < roots->count; i++)
        if (!kept || !pmaint__root_equal(roots->items[kept - 1], roots->items[i]))
            roots->items[kept++] = roots->items[i];
    roots->count = kept;
}
