#include "table/table.h"

#include "base/wait.h"

#include "io/path.h"
#include "table/schemas.h"

#define BRANCH_MARK "$branch_"

/* With its prefix and the marks of a temporary file, a name must fit the 255 bytes of most disks.
 */
#define LONGEST_NAME 200

bool pmaint__is_main(const char *branch)
{
    return strcmp(branch, PMAINT_MAIN) == 0;
}

pmaint_error *pmaint__check_name(const char *what, const char *name)
{
    if (pmaint__is_blank(name))
        return pmaint__fail(PMAINT_EINVAL, "the name of a %s must not be blank", what);
    if (strlen(name) > LONGEST_NAME)
        return pmaint__fail(PMAINT_EINVAL, "the name of a %s must not be longer than %d bytes",
                            what, LONGEST_NAME);
    for (const unsigned char *c = (const unsigned char *)name; *c; c++)
        if (*c < ' ' || *c == 0x7f)
            return pmaint__fail(PMAINT_EINVAL, "the name of a %s must not hold a control character",
                                what);
    if (strpbrk(name, "/\\") || pmaint__equal(name, ".") || pmaint__equal(name, ".."))
        return pmaint__fail(PMAINT_EINVAL, "the %s name '%s' could lead out of its folder", what,
                            name);
    return NULL;
}

pmaint_error *pmaint__split_branch(const char **table, const char **branch, const char *name,
                                   const char *suffix, apr_pool_t *pool)
{
    const char *mark = strchr(name, '$');
    const char *rest = mark && suffix ? pmaint__after_prefix(mark + 1, suffix) : NULL;

    if (rest && (!*rest || *rest == '$'))
        mark = strchr(rest, '$');
    *table = name;
    *branch = mark ? pmaint__after_prefix(mark, BRANCH_MARK) : NULL;
    if (!mark)
        return NULL;
    if (!suffix && (pmaint__equal(mark, "$lake") || pmaint__after_prefix(mark, "$lake$")))
        return pmaint__fail(PMAINT_EINVAL,
                            "'%s' is not a table of this catalog: leave '$lake' out, or give the "
                            "catalog option type=fluss",
                            name);
    if (!*branch || strchr(*branch, '$'))
        return pmaint__fail(PMAINT_EINVAL,
                            "'%s' is not a table: '$' may only name a branch, as in 't$branch_b'",
                            name);
    return pmaint__copy(table, (pmaint_bytes){name, (size_t)(mark - name)}, pool);
}

static pmaint_error *copy_link(pmaint_catalog_link *out, const pmaint_catalog_link *link,
                               apr_pool_t *pool)
{
    *out = *link;
    PMAINT_TRY(pmaint__copy_text(&out->database, link->database, pool));
    return pmaint__copy_text(&out->table, link->table, pool);
}

static pmaint_error *describe(pmaint_table *table, const pmaint_catalog_link *link)
{
    apr_pool_t *pool = table->pool;

    table->name = table->location;
    if (link) {
        PMAINT_TRY(copy_link(&table->catalog, link, pool));
        if (link->referrer) {
            pmaint_catalog_link *referrer;

            PMAINT_ALLOC(referrer, 1, pool);
            PMAINT_TRY(copy_link(referrer, link->referrer, pool));
            link = table->catalog.referrer = referrer;
        }
        PMAINT_TRY(pmaint__format(&table->name, pool, "%s.%s", link->database, link->table));
    }
    if (pmaint__is_main(table->branch))
        return NULL;
    return pmaint__format(&table->name, pool, "%s" BRANCH_MARK "%s", table->name, table->branch);
}

static pmaint_error *open_in(pmaint_table **out, pmaint_context *context, const char *location,
                             const char *branch, const pmaint_catalog_link *link, apr_pool_t *pool)
{
    const pmaint_schema *schema;
    pmaint_table *table;

    PMAINT_TRY(pmaint__check_name("branch", branch));
    PMAINT_ALLOC(table, 1, pool);
    table->pool = pool;
    table->context = context;
    PMAINT_TRY(pmaint__path_normalize(&table->location, location, pool));
    PMAINT_TRY(pmaint__copy_text(&table->branch, branch, pool));
    PMAINT_TRY(describe(table, link));
    PMAINT_TRY(pmaint__fileio_of(&table->fileio, context, table->location));
    PMAINT_TRY(pmaint__decoder_create(&table->decoder, pool));
    PMAINT_TRY_AS(pmaint__current_schema(&schema, table, table->branch, pool),
                  "cannot open table '%s'", table->name);
    *out = table;
    return NULL;
}

pmaint_error *pmaint__table_open(pmaint_table **out, pmaint_context *context, const char *location,
                                 const char *branch, const pmaint_catalog_link *link)
{
    apr_pool_t *pool;

    PMAINT_TRY(pmaint__pool_create(&pool, NULL));
    pmaint_error *err = open_in(out, context, location, branch ? branch : PMAINT_MAIN, link, pool);
    if (err)
        apr_pool_destroy(pool);
    return err;
}

static pmaint_error *open_path(pmaint_table **out, pmaint_context *context, const char *path,
                               apr_pool_t *scratch)
{
    PMAINT_NEED(out);
    *out = NULL;
    PMAINT_NEED(context);
    PMAINT_NEED(path);
    PMAINT_TRY(pmaint__path_normalize(&path, path, scratch));

    const char *mark = strstr(pmaint__path_name(pmaint__bytes(path)).data, BRANCH_MARK);
    if (mark)
        PMAINT_TRY(pmaint__copy(&path, (pmaint_bytes){path, (size_t)(mark - path)}, scratch));

    /* A branch's folder has schemas and snapshots, but the files that they name lie above it. */
    const char *branch =
        pmaint__after_prefix(pmaint__path_name(pmaint__bytes(path)).data, "branch-");
    pmaint_bytes parent = pmaint__path_parent(pmaint__bytes(path));
    if (branch && pmaint__bytes_equal(pmaint__path_name(parent), pmaint__bytes("branch")))
        return pmaint__fail(PMAINT_EINVAL,
                            "'%s' is the folder of a branch: open '%.*s" BRANCH_MARK "%s'", path,
                            PMAINT_SHOW(pmaint__path_parent(parent)), branch);
    return pmaint__table_open(out, context, path, mark ? mark + strlen(BRANCH_MARK) : NULL, NULL);
}

pmaint_status pmaint_table_open_path(pmaint_table **out, pmaint_context *context, const char *path,
                                     pmaint_call *call, pmaint_error **err)
{
    apr_pool_t *scratch;
    pmaint_error *error = pmaint__pool_create(&scratch, NULL);

    if (!error) {
        pmaint_watch before = pmaint__watch_if_given(call, context);

        error = open_path(out, context, path, scratch);
        pmaint__watch(before);
        apr_pool_destroy(scratch);
    }
    return pmaint__return(error, err);
}

void pmaint_table_free(pmaint_table *table)
{
    if (table)
        apr_pool_destroy(table->pool);
}

const char *pmaint_table_path(const pmaint_table *table)
{
    return table->location;
}

const char *pmaint_table_branch(const pmaint_table *table)
{
    return table->branch;
}
