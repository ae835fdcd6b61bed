#include "reclaim/remedy.h"

#include "format/options.h"
#include "reclaim/whole.h"
#include "table/pins.h"

/* Each try reads a whole snapshot, and an error must not take long to word. */
#define MOST_TARGETS_TRIED 8

/* The flags that find a service, whose lock and pins a command must not go without; or "". */
static pmaint_error *name_service(const char **out, const pmaint_catalog_link *link,
                                  apr_pool_t *pool)
{
    static const char *const KEYS[] = {"type",
                                       "metastore",
                                       "uri",
                                       "bootstrap.servers",
                                       "lock.enabled",
                                       "paimon.warehouse",
                                       "paimon.metastore",
                                       "paimon.uri",
                                       "paimon.lock.enabled"};
    const char *pair;

    *out = "";
    if (!link->type || !(link->type->lock || link->type->pins || link->type->partitions_changed))
        return NULL;
    for (size_t i = 0; i < PMAINT_COUNT(KEYS); i++) {
        const char *value = pmaint_properties_get(link->options, KEYS[i]);

        if (!value || strpbrk(value, "@?"))
            continue; /* Such an address can hold a password. */
        PMAINT_TRY(pmaint__format(&pair, pool, "%s=%s", KEYS[i], value));
        PMAINT_TRY(pmaint__format(out, pool, "%s%s--catalog_conf", *out, **out ? " " : ""));
        PMAINT_TRY(pmaint__with_shell_word(out, *out, pair, pool));
    }
    return NULL;
}

/* The flag of the warehouse in which the table has its name; or "". */
static pmaint_error *name_warehouse(const char **out, const pmaint_table *table, apr_pool_t *pool)
{
    const pmaint_catalog_link *link = pmaint__named_in(table);
    const char *tail, *warehouse;

    *out = "";
    if (!link->type)
        return NULL;
    PMAINT_TRY(pmaint__format(&tail, pool, "/%s.db/%s", link->database, link->table));
    if (!pmaint__ends_with(table->location, tail) || pmaint__equal(table->location, tail))
        return NULL;
    PMAINT_TRY(pmaint__copy(
        &warehouse, (pmaint_bytes){table->location, strlen(table->location) - strlen(tail)}, pool));
    return pmaint__with_shell_word(out, "--warehouse", warehouse, pool);
}

static pmaint_error *name_table(const char **out, const pmaint_run *run, const char *branch)
{
    const pmaint_catalog_link *link = pmaint__named_in(run->table);
    const char *suffix = "", *name;

    if (!pmaint__is_main(branch))
        PMAINT_TRY(pmaint__format(&suffix, run->pool, "$branch_%s", branch));
    PMAINT_TRY(name_service(out, link, run->pool));
    if (!**out)
        PMAINT_TRY(name_warehouse(out, run->table, run->pool));
    if (!**out) {
        PMAINT_TRY(pmaint__format(&name, run->pool, "%s%s", run->table->location, suffix));
        return pmaint__with_shell_word(out, "--path", name, run->pool);
    }
    PMAINT_TRY(pmaint__format(out, run->pool, "%s --database", *out));
    PMAINT_TRY(pmaint__with_shell_word(out, *out, link->database, run->pool));
    PMAINT_TRY(pmaint__format(out, run->pool, "%s --table", *out));
    PMAINT_TRY(pmaint__format(&name, run->pool, "%s%s", link->table, suffix));
    return pmaint__with_shell_word(out, *out, name, run->pool);
}

pmaint_error *pmaint__command_line(const char **out, const pmaint_run *run, const char *branch,
                                   const char *action, const char *flags)
{
    const char *table;

    PMAINT_TRY(name_table(&table, run, branch));
    return pmaint__format(out, run->pool, "paimonmaint %s %s%s%s", action, table, *flags ? " " : "",
                          flags);
}

const char *pmaint__cost_of_dropping(const pmaint_run *run, pmaint_file_kind kind)
{
    bool has_key = run->schema->primary_keys.count;

    if (kind == PMAINT_MANIFEST)
        return has_key ? "the rows that a dropped manifest added are lost, and deleted rows and "
                         "old values can come back"
                       : "the rows that a dropped manifest added are lost, and those that it "
                         "deleted or compacted can come back, even twice";
    return has_key ? "the rows of a dropped file are lost, and since the table has a primary key, "
                     "deleted rows and old values can come back"
                   : "the rows of a dropped file are lost";
}

pmaint_harm pmaint__harm_of(const pmaint_use *use)
{
    const pmaint_node *node = use->node;

    if (!node->fault || (node->fault == PMAINT_ENOTFOUND && use->need != PMAINT_NEEDED))
        return PMAINT_UNHARMED;
    if (node->kind != PMAINT_MANIFEST)
        return PMAINT_UNREADABLE;
    if (use->role == PMAINT_ADDED_ENTRIES)
        return PMAINT_BAD_BOOKKEEPING;
    return node->fault == PMAINT_ENOTFOUND ? PMAINT_LOST_MANIFEST : PMAINT_DAMAGED_MANIFEST;
}

typedef struct examination {
    const pmaint_snapshot *snapshot;
    pmaint_harm *worst;
} examination;

static pmaint_error *note_harm(const pmaint_use *use, void *payload)
{
    const examination *job = payload;
    pmaint_harm harm = pmaint__harm_of(use);

    if (harm && pmaint__equal(use->node->name, job->snapshot->changes.name))
        harm = PMAINT_BAD_BOOKKEEPING;
    *job->worst = PMAINT_MAX(*job->worst, harm);
    return NULL;
}

pmaint_error *pmaint__diagnose(pmaint_diagnosis *out, pmaint_run *run,
                               const pmaint_root_views *views)
{
    *out = (pmaint_diagnosis){run, views, .is_partial = true};
    PMAINT_ALLOC(out->harms, views->count, run->pool);
    for (size_t i = 0; i < views->count; i++) {
        const pmaint_root_view *view = &views->items[i];

        out->harms[i] = view->root->snapshot ? PMAINT_UNHARMED : PMAINT_UNREADABLE;
        PMAINT_TRY(pmaint__root_view_walk(view, note_harm,
                                          &(examination){view->root->snapshot, &out->harms[i]}));
    }
    return NULL;
}

static const pmaint_root *root_at(const pmaint_diagnosis *found, size_t view)
{
    return found->views->items[view].root;
}

static bool is_of(const pmaint_root *root, pmaint_root_kind kind, const char *branch)
{
    return !root->is_held && root->kind == kind && pmaint__equal(root->branch, branch);
}

/* The snapshots, or the changelogs, of one branch. */
typedef struct history {
    int64_t first_id, last_id;
} history;

static history history_of(const pmaint_diagnosis *found, pmaint_root_kind kind, const char *branch)
{
    history ids = {INT64_MAX, 0};

    for (size_t i = 0; i < found->views->count; i++) {
        const pmaint_root *root = root_at(found, i);

        if (is_of(root, kind, branch))
            ids = (history){PMAINT_MIN(ids.first_id, root->id), PMAINT_MAX(ids.last_id, root->id)};
    }
    return ids;
}

/* Expiry takes the older ones along, and does not run while a later snapshot is damaged. */
size_t pmaint__first_to_mend(const pmaint_diagnosis *found, size_t view)
{
    const pmaint_root *root = root_at(found, view);

    if (root->kind == PMAINT_TAG || found->harms[view] == PMAINT_BAD_SCHEMA)
        return view;
    for (size_t i = found->views->count; --i > view;)
        if (found->harms[i] && found->harms[i] != PMAINT_BAD_SCHEMA &&
            is_of(root_at(found, i), root->kind, root->branch))
            return i;
    return view;
}

static pmaint_error *confirm_whole(bool *out, const pmaint_diagnosis *found,
                                   const pmaint_root *root)
{
    pmaint_error *err =
        found->is_partial ? pmaint__require_whole(found->run, root, PMAINT_ITS_FILES) : NULL;

    *out = !err;
    return pmaint__ignore(pmaint__ignore(err, PMAINT_ECORRUPT), PMAINT_ECONFLICT);
}

/* The newest snapshot before `latest`, or a tag on one, whose rows are whole; or NULL. */
static pmaint_error *find_whole(const pmaint_root **out, const pmaint_diagnosis *found,
                                const pmaint_root *latest)
{
    int tries = 0;
    bool is_whole = false;

    *out = NULL;
    for (size_t i = found->views->count; i-- > 0 && !is_whole && tries < MOST_TARGETS_TRIED;) {
        const pmaint_root *root = root_at(found, i);

        if (found->harms[i] > PMAINT_BAD_BOOKKEEPING || root->id > latest->id || root == latest ||
            !(is_of(root, PMAINT_SNAPSHOT, latest->branch) ||
              is_of(root, PMAINT_TAG, latest->branch)))
            continue;
        tries++;
        PMAINT_TRY(confirm_whole(&is_whole, found, root));
        *out = is_whole ? root : NULL;
    }
    return NULL;
}

static pmaint_error *roll_back(pmaint_remedy *out, const pmaint_diagnosis *found,
                               const pmaint_root *latest)
{
    apr_pool_t *pool = found->run->pool;
    const pmaint_root *target;
    const char *flags;
    size_t tags = 0;

    *out = (pmaint_remedy){NULL,
                           "no snapshot is known to be whole, so restore the file from a backup"};
    PMAINT_TRY(find_whole(&target, found, latest));
    if (!target)
        return NULL;
    for (size_t i = 0; i < found->views->count; i++)
        tags += is_of(root_at(found, i), PMAINT_TAG, latest->branch) &&
                root_at(found, i)->id > target->id;
    PMAINT_TRY(pmaint__with_shell_word(
        &flags, target->kind == PMAINT_TAG ? "--tag" : "--snapshot_id", target->name, pool));
    PMAINT_TRY(pmaint__format(&flags, pool, "%s --expected_latest %" PRId64 " --discard_damaged",
                              flags, latest->id));
    PMAINT_TRY(
        pmaint__command_line(&out->command, found->run, latest->branch, "rollback_to", flags));

    int64_t undone = latest->id - target->id;
    PMAINT_TRY(pmaint__format(
        &out->cost, pool, "a rollback to %s, the newest that is whole, undoes %" PRId64 " commit%s",
        target->label, undone, undone == 1 ? "" : "s"));
    return tags ? pmaint__format(&out->cost, pool, "%s and deletes %zu later tag%s", out->cost,
                                 tags, tags == 1 ? "" : "s")
                : NULL;
}

static pmaint_error *mend_latest(pmaint_remedy *out, const pmaint_diagnosis *found, size_t view)
{
    const pmaint_run *run = found->run;
    const pmaint_root *latest = root_at(found, view);
    pmaint_harm harm = found->harms[view];
    bool is_data = harm == PMAINT_LOST_DATA || harm == PMAINT_DAMAGED_DATA;
    bool exists = harm == PMAINT_DAMAGED_DATA || harm == PMAINT_DAMAGED_MANIFEST;
    pmaint_remedy rollback;

    if (harm == PMAINT_BAD_STATISTICS) {
        out->cost = "the table has no statistics until it is analysed again; no row is lost";
        return pmaint__command_line(&out->command, run, latest->branch, "compact_manifest",
                                    "--drop_statistics");
    }
    if (harm == PMAINT_BAD_BOOKKEEPING) {
        out->cost =
            "nothing yet: it commits the same rows again, so that the damaged snapshot can expire";
        return pmaint__command_line(&out->command, run, latest->branch,
                                    "remove_unexisting_manifests", "--rebuild");
    }
    PMAINT_TRY(roll_back(&rollback, found, latest));
    if (harm == PMAINT_UNREADABLE) {
        *out = rollback;
        return NULL;
    }
    out->cost = pmaint__cost_of_dropping(run, is_data ? PMAINT_DATA_FILE : PMAINT_MANIFEST);
    if (rollback.command)
        PMAINT_TRY(
            pmaint__format(&out->cost, run->pool, "%s; instead, %s", out->cost, rollback.cost));
    return pmaint__command_line(&out->command, run, latest->branch,
                                is_data ? "remove_unexisting_files" : "remove_unexisting_manifests",
                                exists ? "--include_damaged" : "");
}

/* Leaves `out` alone unless a consumer keeps the root from expiring. */
static pmaint_error *move_consumer(pmaint_remedy *out, const pmaint_diagnosis *found,
                                   const pmaint_root *root)
{
    pmaint_run *run = found->run;
    int64_t next_id = INT64_MAX;
    pmaint_pins pins = {0};
    const char *flags;

    PMAINT_TRY(
        pmaint__ignore(pmaint__add_consumer_pins(&pins, run, root->branch), PMAINT_ECORRUPT));

    const pmaint_pin *pin = pmaint__lowest_pin(&pins);
    if (!pin || pin->snapshot_id > root->id)
        return NULL;
    for (size_t i = 0; i < found->views->count; i++)
        if (is_of(root_at(found, i), PMAINT_SNAPSHOT, root->branch) &&
            root_at(found, i)->id > root->id)
            next_id = PMAINT_MIN(next_id, root_at(found, i)->id);
    PMAINT_TRY(pmaint__with_shell_word(&flags, "--consumer_id", pin->holder, run->pool));
    PMAINT_TRY(pmaint__format(&flags, run->pool, "%s --next_snapshot %" PRId64, flags, next_id));
    PMAINT_TRY(pmaint__command_line(&out->command, run, root->branch, "reset_consumer", flags));
    return pmaint__format(&out->cost, run->pool,
                          "consumer '%s', which keeps %s from expiring, skips commits %" PRId64
                          " to %" PRId64 "; stop its job first",
                          pin->holder, root->label, pin->snapshot_id, next_id - 1);
}

/* Adds to an expiry what lifts the pin of a streaming writer, if one is in its way. */
static pmaint_error *lift_grace(pmaint_remedy *expiry, const pmaint_diagnosis *found,
                                const pmaint_root *root)
{
    apr_pool_t *pool = found->run->pool;
    pmaint_roots snapshots = {0};
    pmaint_pins pins = {0};
    int64_t grace_ms;

    for (size_t i = 0; i < found->views->count; i++)
        if (is_of(root_at(found, i), PMAINT_SNAPSHOT, root->branch))
            PMAINT_PUSH(&snapshots, pool, root_at(found, i));
    PMAINT_TRY(pmaint__option_number(&grace_ms, found->run->options, "maintenance.writer-grace"));
    PMAINT_TRY(pmaint__add_writer_pins(&pins, found->run, &snapshots, grace_ms));

    const pmaint_pin *pin = pmaint__lowest_pin(&pins);
    if (!pin || pin->snapshot_id > root->id)
        return NULL;
    PMAINT_TRY(pmaint__format(&expiry->command, pool, "%s --writer_grace 0", expiry->command));
    return pmaint__format(
        &expiry->cost, pool,
        "%s; streaming writer '%s' may fail or repeat rows if it restarts before it commits again",
        expiry->cost, pin->holder);
}

/* The limit holds if the table has grown meanwhile, and the counts if the command is run twice. */
static pmaint_error *expire(pmaint_remedy *out, const pmaint_diagnosis *found,
                            const pmaint_root *root, int64_t latest_id)
{
    const pmaint_run *run = found->run;
    history ids = history_of(found, root->kind, root->branch);
    bool is_snapshot = root->kind == PMAINT_SNAPSHOT;
    const char *flags = "--delete_all --discard_damaged";

    PMAINT_TRY(move_consumer(out, found, root));
    if (out->command)
        return NULL;
    if (root->id < ids.last_id)
        PMAINT_TRY(pmaint__format(&flags, run->pool,
                                  "--retain_min %" PRId64 " --retain_max %" PRId64
                                  " --max_deletes %" PRId64 " --discard_damaged",
                                  latest_id - root->id, latest_id - root->id,
                                  root->id - ids.first_id + 1));
    PMAINT_TRY(pmaint__command_line(&out->command, run, root->branch,
                                    is_snapshot ? "expire_snapshots" : "expire_changelogs", flags));
    PMAINT_TRY(pmaint__format(&out->cost, run->pool,
                              "the history from %s %" PRId64 " to %" PRId64
                              " is given up; the table's rows stay as they are",
                              pmaint__root_kind_name(root->kind), ids.first_id, root->id));
    return is_snapshot ? lift_grace(out, found, root) : NULL;
}

static pmaint_error *delete_tag(pmaint_remedy *out, const pmaint_run *run, const pmaint_root *tag)
{
    const char *flags;

    PMAINT_TRY(pmaint__with_shell_word(&flags, "--tag_name", tag->name, run->pool));
    PMAINT_TRY(pmaint__format(&flags, run->pool, "%s --discard_damaged", flags));
    PMAINT_TRY(pmaint__command_line(&out->command, run, tag->branch, "delete_tag", flags));
    return pmaint__format(&out->cost, run->pool, "%s is given up, with the rows that only it keeps",
                          tag->label);
}

pmaint_error *pmaint__remedy(pmaint_remedy *out, const pmaint_diagnosis *found, size_t view)
{
    const pmaint_root *root = root_at(found, view);
    int64_t latest_id = history_of(found, PMAINT_SNAPSHOT, root->branch).last_id;

    *out = (pmaint_remedy){0};
    if (found->harms[view] == PMAINT_BAD_SCHEMA) {
        out->cost = PMAINT_SCHEMA_ADVICE;
        return NULL;
    }
    if (root->kind == PMAINT_TAG)
        return delete_tag(out, found->run, root);
    if (root->kind == PMAINT_SNAPSHOT && root->id == latest_id)
        return mend_latest(out, found, view);
    return expire(out, found, root, latest_id);
}
