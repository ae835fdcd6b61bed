#include "catalog/hive_lock.h"

#include "base/threads.h"
#include "base/units.h"
#include "base/utf8.h"
#include "base/wait.h"
#include "catalog/hive_client.h"
#include "table/table.h"

/* Most commits are over before the first one, and it suits any server's hive.txn.timeout. */
#define HEARTBEAT_US 1000000
#define SHORTEST_SLEEP_MS 10

enum { EXCLUSIVE = 3, TABLE_LEVEL = 2 };
enum { ACQUIRED = 1, WAITING = 2 };

/* The fields of a lock that the server lists. */
enum { SHOWN_ID = 1, SHOWN_STATE = 5, SHOWN_USER = 10, SHOWN_HOST = 11, SHOWN_AGENT = 13 };

static const pmaint_hive_method LOCK = {"lock", PMAINT_THRIFT_STRUCT};
static const pmaint_hive_method CHECK = {"check_lock", PMAINT_THRIFT_STRUCT, .absent_id = 3};
static const pmaint_hive_method HEARTBEAT = {"heartbeat", .absent_id = 1};
static const pmaint_hive_method UNLOCK = {"unlock", .absent_id = 1};
static const pmaint_hive_method SHOW = {"show_locks", PMAINT_THRIFT_STRUCT};

typedef struct hive_lock {
    apr_pool_t *pool;
    pmaint_hive *hive;
    const char *database;
    pmaint_strings names;
    const char *agent; /* Tells this request from all others. */
    int64_t id;        /* 0 until the server has told it. */
    int64_t state;
    pmaint_call *beating; /* Cancelled to end the thread. */
    pthread_t heart;
} hive_lock;

/* Makes a call that takes only the lock's id. Any thread may. `state` is optional. */
static pmaint_error *ask_about(int64_t *state, const hive_lock *lock,
                               const pmaint_hive_method *method)
{
    pmaint_thrift_writer arguments = {0};
    const pmaint_thrift *result;

    PMAINT_TRY(pmaint__pool_create(&arguments.pool, NULL));
    pmaint__thrift_begin_struct(&arguments, 1);
    pmaint__thrift_put_integer(&arguments, 1, PMAINT_THRIFT_I64, lock->id);
    pmaint__thrift_end_struct(&arguments);

    pmaint_error *err = pmaint__hive_call(&result, lock->hive, method, &arguments);
    if (!err && state)
        *state = pmaint__thrift_integer(pmaint__thrift_field(result, 2), 0);
    apr_pool_destroy(arguments.pool);
    if (!pmaint__is(err, PMAINT_ENOTFOUND))
        return err;
    pmaint_error_free(err);
    return pmaint__fail(PMAINT_ECONFLICT, "%s has ended our lock %" PRId64,
                        pmaint__hive_label(lock->hive), lock->id);
}

/* A lock that stays stops every writer, so one broken connection must not be enough. */
static pmaint_error *release(const hive_lock *lock)
{
    pmaint_error *err = pmaint__ignore(ask_about(NULL, lock, &UNLOCK), PMAINT_ECONFLICT);

    if (!err)
        return NULL;
    pmaint_error_free(err);
    PMAINT_TRY_AS(pmaint__ignore(ask_about(NULL, lock, &UNLOCK), PMAINT_ECONFLICT),
                  "writers wait for lock %" PRId64 " until hive.txn.timeout ends it", lock->id);
    return NULL;
}

static pmaint_error *list_locks(const pmaint_thrift **first, const hive_lock *lock,
                                const char *name)
{
    pmaint_thrift_writer arguments = {lock->pool};
    const pmaint_thrift *result;

    pmaint__thrift_begin_struct(&arguments, 1);
    pmaint__thrift_put_text(&arguments, 1, lock->database);
    pmaint__thrift_put_text(&arguments, 2, name);
    pmaint__thrift_end_struct(&arguments);
    PMAINT_TRY(pmaint__hive_call(&result, lock->hive, &SHOW, &arguments));
    *first = pmaint__thrift_items(pmaint__thrift_field(result, 1));
    return NULL;
}

static int64_t number_at(const pmaint_thrift *structure, int id)
{
    return pmaint__thrift_integer(pmaint__thrift_field(structure, id), 0);
}

/* A second request would wait behind the first, and so would every writer. So look for it. */
static pmaint_error *recover(hive_lock *lock, pmaint_error *lost)
{
    const pmaint_thrift *shown = NULL;

    pmaint_error_free(list_locks(&shown, lock, lock->names.items[0]));
    for (; shown; shown = shown->next)
        if (pmaint__equal(pmaint__thrift_text_at(shown, SHOWN_AGENT), lock->agent))
            lock->id = number_at(shown, SHOWN_ID);
    if (!lock->id)
        return pmaint__wrap(lost,
                            "if the server still grants it, it lapses after hive.txn.timeout");
    lock->state = WAITING;
    return pmaint__ignore(lost, PMAINT_EIO);
}

static pmaint_error *request(hive_lock *lock)
{
    pmaint_thrift_writer arguments = {lock->pool};
    const pmaint_thrift *result;
    bool was_sent;

    pmaint__thrift_begin_struct(&arguments, 1);
    pmaint__thrift_begin_list(&arguments, 1, PMAINT_THRIFT_STRUCT, lock->names.count);
    for (size_t i = 0; i < lock->names.count; i++) {
        pmaint__thrift_put_integer(&arguments, 1, PMAINT_THRIFT_I32, EXCLUSIVE);
        pmaint__thrift_put_integer(&arguments, 2, PMAINT_THRIFT_I32, TABLE_LEVEL);
        pmaint__thrift_put_text(&arguments, 3, lock->database);
        pmaint__thrift_put_text(&arguments, 4, lock->names.items[i]);
        pmaint__thrift_end_struct(&arguments);
    }
    pmaint__thrift_put_text(&arguments, 3, lock->hive->settings.user);
    pmaint__thrift_put_text(&arguments, 4, lock->hive->settings.host);
    pmaint__thrift_put_text(&arguments, 5, lock->agent);
    pmaint__thrift_end_struct(&arguments);

    pmaint_error *err = pmaint__hive_call_once(&result, &was_sent, lock->hive, &LOCK, &arguments);
    if (err)
        return was_sent ? recover(lock, err) : err;
    lock->id = number_at(result, 1);
    lock->state = lock->id ? number_at(result, 2) : 0;
    return NULL;
}

/* Leaves `*out` alone if the server does not tell. */
static pmaint_error *name_holder(const char **out, const hive_lock *lock, const char *name)
{
    const pmaint_thrift *shown;

    PMAINT_TRY(list_locks(&shown, lock, name));
    while (shown && number_at(shown, SHOWN_STATE) != ACQUIRED)
        shown = shown->next;
    if (!shown)
        return NULL;

    pmaint_bytes user = pmaint__thrift_bytes(pmaint__thrift_field(shown, SHOWN_USER));
    pmaint_bytes host = pmaint__thrift_bytes(pmaint__thrift_field(shown, SHOWN_HOST));
    return pmaint__format(out, lock->pool, ": user '%s' on host '%s' holds lock %" PRId64,
                          pmaint__excerpt(user).text, pmaint__excerpt(host).text,
                          number_at(shown, SHOWN_ID));
}

/* Not PMAINT_ECONFLICT, after which the commit would wait as long again. */
static pmaint_error *time_out(const hive_lock *lock)
{
    const char *holder = "", *limit;

    for (size_t i = 0; !*holder && i < lock->names.count; i++)
        pmaint_error_free(name_holder(&holder, lock, lock->names.items[i]));
    PMAINT_TRY(pmaint__format_duration(&limit, lock->hive->settings.lock_timeout_ms, lock->pool));
    return pmaint__fail(PMAINT_EIO, "%s did not grant it within %s (lock-acquire-timeout)%s",
                        pmaint__hive_label(lock->hive), limit, holder);
}

/* Writers queue up behind a waiting request, so a sleep is short beside the wait so far. */
static pmaint_error *wait_for_grant(hive_lock *lock)
{
    const pmaint_hive_settings *settings = &lock->hive->settings;
    int64_t started_us = pmaint__steady_us();

    for (bool has_checked = false; lock->state == WAITING; has_checked = true) {
        int64_t waited_ms = (pmaint__steady_us() - started_us) / 1000;
        int64_t sleep_ms = PMAINT_MIN(waited_ms / 4, settings->lock_longest_sleep_ms);

        if (has_checked && waited_ms >= settings->lock_timeout_ms)
            return time_out(lock);
        sleep_ms = PMAINT_MIN(sleep_ms, settings->lock_timeout_ms - waited_ms);
        PMAINT_TRY(pmaint__wait(PMAINT_MAX(sleep_ms, SHORTEST_SLEEP_MS) * 1000));
        PMAINT_TRY(ask_about(&lock->state, lock, &CHECK));
    }
    if (lock->state != ACQUIRED)
        return pmaint__fail(PMAINT_EIO, "%s refused it", pmaint__hive_label(lock->hive));
    return NULL;
}

/* A failure is not kept: confirming the lock asks the server itself. */
static void *beat(void *payload)
{
    const hive_lock *lock = payload;
    pmaint_error *stop;

    pmaint__watch((pmaint_watch){lock->beating, lock->hive->context});
    while (!(stop = pmaint__wait(HEARTBEAT_US)))
        pmaint_error_free(ask_about(NULL, lock, &HEARTBEAT));
    pmaint_error_free(stop);
    return NULL;
}

/* Java locks `t$branch_b` if given that name, and `t` if given the option `branch`. */
static pmaint_error *choose_names(hive_lock *lock, const pmaint_catalog_table *table)
{
    char uuid[PMAINT_UUID_SIZE];
    const char *name;

    PMAINT_TRY(pmaint__hive_fold(&lock->database, table->database, lock->pool));
    PMAINT_TRY(pmaint__hive_fold(&name, table->name, lock->pool));
    PMAINT_PUSH(&lock->names, lock->pool, name);
    if (!pmaint__is_main(table->branch)) {
        PMAINT_TRY(pmaint__format(&name, lock->pool, "%s$branch_%s", name, table->branch));
        PMAINT_TRY(pmaint__hive_fold(&name, name, lock->pool));
        PMAINT_PUSH(&lock->names, lock->pool, name);
    }
    PMAINT_TRY(pmaint__uuid(uuid));
    return pmaint__format(&lock->agent, lock->pool, "paimonmaint-%s", uuid);
}

static pmaint_error *acquire(hive_lock *lock, const pmaint_catalog_table *table)
{
    PMAINT_TRY(choose_names(lock, table));
    PMAINT_TRY(pmaint__call_derive(&lock->beating, NULL, lock->pool));
    PMAINT_TRY(request(lock));
    PMAINT_TRY(wait_for_grant(lock));
    if (!pmaint__thread_start(&lock->heart, beat, lock))
        return pmaint__fail(PMAINT_ENOMEM, "cannot start the thread that renews it");
    return NULL;
}

pmaint_error *pmaint__hive_lock(void *self, const pmaint_catalog_table *table, void **out)
{
    apr_pool_t *pool;

    PMAINT_TRY(pmaint__pool_create(&pool, NULL));

    hive_lock *lock = pmaint__calloc(pool, 1, sizeof *lock);
    if (lock)
        *lock = (hive_lock){pool, self};

    pmaint_error *err = lock ? acquire(lock, table) : pmaint__out_of_memory();
    if (!err) {
        *out = lock;
        return NULL;
    }

    pmaint_error *stuck = lock && lock->id ? release(lock) : NULL;
    if (stuck)
        err = pmaint__first(pmaint__fail(pmaint_error_status(err), "%s; %s",
                                         pmaint_error_message(err), pmaint_error_message(stuck)),
                            err);
    pmaint_error_free(stuck);
    apr_pool_destroy(pool);
    return err;
}

pmaint_error *pmaint__hive_confirm_lock(void *self, void *lock)
{
    (void)self;
    return ask_about(NULL, lock, &HEARTBEAT);
}

pmaint_error *pmaint__hive_unlock(void *self, void *held)
{
    hive_lock *lock = held;

    (void)self;
    pmaint_call_cancel(lock->beating);

    pmaint_error *err = release(lock);
    pthread_join(lock->heart, NULL);
    apr_pool_destroy(lock->pool);
    return err;
}
