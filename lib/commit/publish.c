#include "commit/publish.h"

#include <apr_time.h>

#define MOST_WRITES 3
#define FIRST_WAIT_MS 4
#define MOST_DOUBLINGS 7

pmaint_error *pmaint__back_off(const pmaint_run *run, int attempt)
{
    uint64_t longest_us = (uint64_t)FIRST_WAIT_MS * 1000 << PMAINT_MIN(attempt, MOST_DOUBLINGS);

    apr_sleep((apr_interval_time_t)(pmaint__hash(pmaint__bytes(run->id), (uint64_t)attempt) %
                                    longest_us));
    return pmaint__call_check(run->call, run->context);
}

/* A write can take effect and lose its reply, after which a repeat is told that the file exists. */
static pmaint_error *write_once(bool *is_settled, pmaint_run *run, pmaint_publication *file,
                                const char *whole)
{
    pmaint_error *failure =
        pmaint__write_file(run->context, whole, file->content, PMAINT_WRITE_IF_ABSENT);
    pmaint_bytes found;

    *is_settled = !failure || pmaint__is(failure, PMAINT_EUNSUPPORTED);
    if (*is_settled) {
        file->may_exist = !failure;
        return failure;
    }

    pmaint_error *unread =
        pmaint__read_file(&found, run->context, whole, PMAINT_UNKNOWN, run->pool);
    bool is_theirs = !unread && !pmaint__bytes_equal(found, file->content);
    file->may_exist |= !(is_theirs && pmaint__is(failure, PMAINT_EEXIST));
    if (unread)
        return pmaint__is(failure, PMAINT_EEXIST) ? pmaint__first(unread, failure)
                                                  : pmaint__first(failure, unread);
    *is_settled = true;
    pmaint_error_free(failure);
    return is_theirs ? pmaint__fail(PMAINT_ECONFLICT, "another writer has taken %s", file->path)
                     : NULL;
}

/* Once a write may have landed, planning again could commit twice. */
static pmaint_error *give_up(const pmaint_run *run, const pmaint_publication *file,
                             pmaint_error *failure)
{
    const char *cause;

    if (!file->may_exist)
        return failure;
    PMAINT_TRY(pmaint__keep_message(&cause, failure, run->pool));
    return pmaint__fail(PMAINT_EIO, "it is not known whether %s was written: %s", file->path,
                        cause);
}

/* An earlier write may be what let the parent expire, and planning again would commit twice. */
static pmaint_error *settle_without_parent(pmaint_run *run, const pmaint_publication *file,
                                           const char *whole)
{
    pmaint_bytes found;

    if (file->may_exist) {
        pmaint_error *unread =
            pmaint__read_file(&found, run->context, whole, PMAINT_UNKNOWN, run->pool);

        if (unread)
            return give_up(run, file, unread);
        if (pmaint__bytes_equal(found, file->content))
            return NULL;
    }
    return pmaint__fail(PMAINT_ECONFLICT, "another process has removed %s", file->parent->label);
}

static bool has_lock(const pmaint_table *table)
{
    const pmaint_catalog_link *catalog = &table->catalog;

    return catalog->type && catalog->type->lock && !(catalog->flags & PMAINT_LOCATION_UNLOCKED);
}

static pmaint_error *confirm_lock(const pmaint_run *run, void *lock)
{
    const pmaint_catalog_link *catalog = &run->table->catalog;

    if (has_lock(run->table) && catalog->type->confirm_lock)
        PMAINT_TRY_AS(catalog->type->confirm_lock(catalog->self, lock),
                      "cannot confirm the catalog's lock");
    return NULL;
}

static pmaint_error *create(pmaint_run *run, pmaint_publication *file, void *lock)
{
    const char *whole;

    PMAINT_TRY(pmaint__resolve(&whole, run->table, file->path, run->pool));
    for (int attempt = 1;; attempt++) {
        bool stands = true, is_settled;

        if (file->parent)
            PMAINT_TRY(pmaint__root_stands(&stands, run, file->parent));
        if (!stands)
            return settle_without_parent(run, file, whole);

        pmaint_error *err = confirm_lock(run, lock);
        if (err)
            return give_up(run, file, err);
        err = write_once(&is_settled, run, file, whole);
        if (is_settled || !err)
            return err;
        if (attempt == MOST_WRITES)
            return pmaint__wrap(err, "it is not known whether %s was written", file->path);
        pmaint_error_free(err);
    }
}

static bool rivals_overwrite(const pmaint_run *run)
{
    return (run->table->fileio->capabilities & PMAINT_FILEIO_RIVALS_OVERWRITE) &&
           !run->call->writers_are_stopped;
}

bool pmaint__is_unguarded(const pmaint_run *run)
{
    return rivals_overwrite(run) &&
           (!has_lock(run->table) || (run->table->catalog.flags & PMAINT_LOCATION_LOCK_UNSHARED));
}

pmaint_error *pmaint__warn_if_unguarded(pmaint_run *run)
{
    if (!pmaint__is_unguarded(run))
        return NULL;
    return pmaint__warn(run, "no lock is shared with the table's writers, so one that commits at "
                             "the same moment can overwrite this commit");
}

/*
 * Java sees that the name is free, and then copies its file there. The pause lets a copy that is
 * under way arrive. `may_exist` stays set, since a third writer may have built on our file.
 */
static pmaint_error *read_back(pmaint_run *run, const pmaint_publication *file)
{
    const char *cause;
    pmaint_bytes found;

    if (!run->call->is_forecast)
        pmaint_error_free(pmaint__pause(run));

    pmaint_error *unread =
        pmaint__table_read(&found, run->table, file->path, PMAINT_UNKNOWN, run->pool);
    if (unread) {
        PMAINT_TRY(pmaint__keep_message(&cause, unread, run->pool));
        return pmaint__warn(run, "%s is written, but not read back: %s", file->path, cause);
    }
    if (pmaint__bytes_equal(found, file->content))
        return NULL;
    PMAINT_TRY(pmaint__warn(run, "another writer has overwritten our %s", file->path));
    return pmaint__fail(PMAINT_ECONFLICT, "another writer has overwritten our %s", file->path);
}

/* If the lock lapsed during the write, another writer may have been let in. */
static pmaint_error *create_locked(pmaint_run *run, pmaint_publication *file, void *lock)
{
    PMAINT_TRY(create(run, file, lock));

    pmaint_error *lapsed = rivals_overwrite(run) ? confirm_lock(run, lock) : NULL;
    if (!lapsed)
        return NULL;
    pmaint_error_free(
        pmaint__warn(run, "after writing %s: %s", file->path, pmaint_error_message(lapsed)));
    pmaint_error_free(lapsed);
    return read_back(run, file);
}

static pmaint_error *lock_and_create(pmaint_run *run, pmaint_publication *file)
{
    const pmaint_catalog_link *catalog = &run->table->catalog;
    const pmaint_catalog_table table = pmaint__catalog_table(run, catalog);
    void *lock;

    PMAINT_TRY_AS(catalog->type->lock(catalog->self, &table, &lock),
                  "cannot take the catalog's lock");

    pmaint_error *err = create_locked(run, file, lock);
    pmaint_error *stuck = catalog->type->unlock(catalog->self, lock);
    if (stuck)
        pmaint_error_free(pmaint__warn(run, "cannot release the catalog's lock: %s",
                                       pmaint_error_message(stuck)));
    pmaint_error_free(stuck);
    return err;
}

pmaint_error *pmaint__publish(pmaint_run *run, pmaint_publication *file)
{
    PMAINT_TRY(has_lock(run->table) ? lock_and_create(run, file) : create(run, file, NULL));
    return pmaint__is_unguarded(run) ? read_back(run, file) : NULL;
}
