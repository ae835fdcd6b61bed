/* Finding and opening a table by its name in a catalog. */
#include "base/properties.h"
#include "base/wait.h"
#include "catalog/catalog.h"
#include "catalog/fluss_catalog.h"
#include "io/path.h"
#include "paimonmaint/table.h"
#include "table/schemas.h"

#define KNOWN_FLAGS \
    (PMAINT_LOCATION_UNLOCKED | PMAINT_LOCATION_SOME_ROWS | PMAINT_LOCATION_LOCK_UNSHARED)

typedef struct answer {
    pmaint_location location;
    size_t count;
    apr_pool_t *pool;
} answer;

typedef struct whereabouts {
    const char *path;
    pmaint_context *context;
    pmaint_catalog_link link;
} whereabouts;

static pmaint_error *keep_location(const pmaint_location *given, void *payload)
{
    answer *found = payload;
    pmaint_location *kept = &found->location;
    pmaint_properties *options;

    found->count++;
    PMAINT_TRY(pmaint__copy_vtable(kept, sizeof *kept, given, "the location"));
    if (kept->flags & ~KNOWN_FLAGS)
        return pmaint__fail(PMAINT_EINVAL, "the location has a flag that is unknown in %s",
                            "libpaimonmaint " PMAINT_VERSION);
    if (!kept->path == !kept->catalog_options)
        return pmaint__fail(PMAINT_EINVAL, "a location has either a path or catalog_options");
    if (kept->path)
        return pmaint__copy_text(&kept->path, kept->path, found->pool);
    PMAINT_TRY(pmaint__properties_create(&options, kept->catalog_options, found->pool));
    kept->catalog_options = options;
    PMAINT_TRY(pmaint__copy_text(&kept->database, kept->database, found->pool));
    return pmaint__copy_text(&kept->table, kept->table, found->pool);
}

static pmaint_error *ask(pmaint_location *out, pmaint_catalog_link *link, pmaint_catalog *catalog,
                         const char *database, const char *table, apr_pool_t *pool)
{
    answer found = {.pool = pool};

    PMAINT_TRY(pmaint__refuse_blank_name(database, "database"));
    PMAINT_TRY(pmaint__refuse_blank_name(table, "table"));
    PMAINT_TRY(pmaint__type_refusal(
        catalog->type->locate(catalog->self, database, table, keep_location, &found)));
    if (found.count != 1)
        return pmaint__fail(PMAINT_EIO, "the catalog gave %zu locations for table '%s.%s'",
                            found.count, database, table);
    *out = found.location;
    *link = (pmaint_catalog_link){catalog->type,       catalog->self,
                                  catalog->options,    database,
                                  .flags = out->flags, .is_fluss = pmaint__is_fluss(catalog->type)};
    return pmaint__copy(&link->table, (pmaint_bytes){table, strcspn(table, "$")}, pool);
}

static bool has_options(const pmaint_catalog *catalog, const pmaint_properties *options)
{
    size_t count = pmaint_properties_count(options);

    for (size_t i = 0; i < count; i++)
        if (!pmaint__equal(
                pmaint_properties_get(catalog->options, pmaint_properties_key(options, i)),
                pmaint_properties_value(options, i)))
            return false;
    return count == pmaint_properties_count(catalog->options);
}

/* Tables share the catalog that they lie in, and so its connections and its cap on requests. */
static pmaint_error *open_referred(pmaint_catalog **out, pmaint_catalog *referrer,
                                   const pmaint_properties *options)
{
    pmaint_error *err = NULL;

    pthread_mutex_lock(&referrer->referring);
    *out = referrer->referred;
    while (*out && !has_options(*out, options))
        *out = (*out)->next_referred;
    if (!*out && pmaint_catalog_open(out, referrer->context, options, &err) == PMAINT_OK) {
        (*out)->next_referred = referrer->referred;
        referrer->referred = *out;
    }
    pthread_mutex_unlock(&referrer->referring);
    return err;
}

static pmaint_error *follow(whereabouts *found, pmaint_location *location, pmaint_catalog *from,
                            apr_pool_t *pool)
{
    pmaint_catalog_link *referrer;
    pmaint_catalog *home;

    PMAINT_ALLOC(referrer, 1, pool);
    *referrer = found->link;
    PMAINT_TRY(open_referred(&home, from, location->catalog_options));
    PMAINT_TRY(ask(location, &found->link, home, location->database, location->table, pool));
    if (!location->path)
        return pmaint__fail(PMAINT_EINVAL, "that catalog refers to yet another");
    found->context = home->context;
    found->link.referrer = referrer;
    found->link.flags |= referrer->flags;
    return NULL;
}

static pmaint_error *find(whereabouts *out, pmaint_catalog *catalog, const char *database,
                          const char *table, apr_pool_t *pool)
{
    pmaint_location location = {0};

    out->context = catalog->context;
    PMAINT_TRY(ask(&location, &out->link, catalog, database, table, pool));
    if (!location.path)
        PMAINT_TRY_AS(follow(out, &location, catalog, pool),
                      "table '%s.%s' lies in another catalog", database, table);
    /* A relative location would depend on where we happen to run. */
    PMAINT_TRY_AS(pmaint__path_from_table(&out->path, pmaint__bytes(location.path), pool),
                  "the catalog gave a bad location for table '%s.%s'", database, table);
    return NULL;
}

pmaint_error *pmaint__catalog_locate(const char **out, pmaint_catalog *catalog,
                                     const char *database, const char *table, apr_pool_t *pool)
{
    whereabouts found = {0};

    PMAINT_TRY(find(&found, catalog, database, table, pool));
    *out = found.path;
    return NULL;
}

static pmaint_error *open_located(pmaint_table **out, pmaint_catalog *catalog, const char *database,
                                  const char *name, apr_pool_t *scratch)
{
    const char *branch, *table;
    whereabouts found = {0};

    PMAINT_TRY(pmaint__split_branch(&table, &branch, name, catalog->type->name_suffix, scratch));
    PMAINT_TRY(find(&found, catalog, database, table, scratch));
    return pmaint__table_open(out, found.context, found.path, branch, &found.link);
}

static pmaint_error *open_table(pmaint_table **out, pmaint_catalog *catalog, const char *database,
                                const char *name)
{
    apr_pool_t *scratch;

    PMAINT_NEED(out);
    *out = NULL;
    PMAINT_NEED(catalog);
    PMAINT_NEED(database);
    PMAINT_NEED(name);
    PMAINT_TRY(pmaint__pool_create(&scratch, NULL));
    pmaint_error *err = open_located(out, catalog, database, name, scratch);
    apr_pool_destroy(scratch);
    return err;
}

pmaint_status pmaint_table_open(pmaint_table **out, pmaint_catalog *catalog, const char *database,
                                const char *name, pmaint_call *call, pmaint_error **err)
{
    pmaint_watch before = pmaint__watch_if_given(call, catalog ? catalog->context : NULL);
    pmaint_error *failure = open_table(out, catalog, database, name);

    pmaint__watch(before);
    return pmaint__return(failure, err);
}
