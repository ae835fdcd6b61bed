#include "io/hadoop_conf.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef PMAINT_HAVE_EXPAT
#include <expat.h>
#endif

#define MAX_SUBSTITUTIONS 20
#define MAX_FILE_SIZE (4 << 20)
#define UMASK_KEY "fs.permissions.umask-mode"

#ifdef PMAINT_HAVE_EXPAT

/* Not net/xml.h: people write these files, so they can have a DOCTYPE, and errors need a line. */
typedef struct site_reader {
    pmaint_properties *conf;
    apr_pool_t *pool;
    pmaint_buffer name;
    pmaint_buffer value;
    pmaint_buffer *field; /* The one that text goes to, or NULL. */
    pmaint_error *error;
} site_reader;

static void on_start(void *payload, const char *element, const char **attributes)
{
    site_reader *reader = payload;

    (void)attributes;
    if (pmaint__equal(element, "property"))
        reader->name.count = reader->value.count = 0;
    reader->field = pmaint__equal(element, "name")    ? &reader->name
                    : pmaint__equal(element, "value") ? &reader->value
                                                      : NULL;
}

static void on_text(void *payload, const char *text, int size)
{
    site_reader *reader = payload;

    if (reader->field && !reader->error)
        reader->error =
            pmaint__append(reader->field, (pmaint_bytes){text, (size_t)size}, reader->pool);
}

static pmaint_error *keep_property(site_reader *reader)
{
    const char *name, *value;

    PMAINT_TRY(pmaint__copy(&name, pmaint__trim(pmaint__bytes(pmaint__buffer_text(&reader->name))),
                            reader->pool));
    PMAINT_TRY(pmaint__copy(
        &value, pmaint__trim(pmaint__bytes(pmaint__buffer_text(&reader->value))), reader->pool));
    return *name && *value ? pmaint__properties_set(reader->conf, name, value) : NULL;
}

static void on_end(void *payload, const char *element)
{
    site_reader *reader = payload;

    reader->field = NULL;
    if (pmaint__equal(element, "property") && !reader->error)
        reader->error = keep_property(reader);
}

static pmaint_error *feed(XML_Parser parser, FILE *file)
{
    size_t total = 0;

    for (bool is_last = false; !is_last;) {
        char block[4096];
        size_t size = fread(block, 1, sizeof block, file);

        if (ferror(file))
            return pmaint__fail(PMAINT_EIO, "it is not a readable file");
        total += size;
        if (total > MAX_FILE_SIZE)
            return pmaint__fail(PMAINT_EINVAL, "it is larger than the limit of %d MiB",
                                MAX_FILE_SIZE >> 20);
        is_last = size < sizeof block;
        if (XML_Parse(parser, block, (int)size, is_last) != XML_STATUS_OK)
            return pmaint__fail(PMAINT_EINVAL, "line %lu: %s",
                                (unsigned long)XML_GetCurrentLineNumber(parser),
                                XML_ErrorString(XML_GetErrorCode(parser)));
    }
    return NULL;
}

static pmaint_error *parse_site(pmaint_properties *conf, FILE *file, apr_pool_t *pool)
{
    site_reader reader = {conf, pool};
    XML_Parser parser = XML_ParserCreate(NULL);

    if (!parser)
        return pmaint__out_of_memory();
    XML_SetUserData(parser, &reader);
    XML_SetElementHandler(parser, on_start, on_end);
    XML_SetCharacterDataHandler(parser, on_text);
    pmaint_error *err = feed(parser, file);
    XML_ParserFree(parser);
    return pmaint__first(reader.error, err);
}

#else

static pmaint_error *parse_site(pmaint_properties *conf, FILE *file, apr_pool_t *pool)
{
    (void)conf, (void)file, (void)pool;
    return pmaint__fail(PMAINT_EUNSUPPORTED,
                        "this build has no XML parser: build with expat, or give the addresses as "
                        "catalog options, with hadoop-conf-loader=option");
}

#endif

pmaint_error *pmaint__read_site(bool *found, pmaint_properties *conf, const char *folder,
                                const char *name, apr_pool_t *pool)
{
    const char *path;

    PMAINT_TRY(pmaint__format(&path, pool, "%s/%s", folder, name));
    FILE *file = fopen(path, "rbe");
    if (!file && (errno == ENOENT || errno == ENOTDIR))
        return NULL;
    if (!file)
        return pmaint__fail_errno(errno, "cannot open %s", path);
    pmaint_error *err = parse_site(conf, file, pool);
    fclose(file);
    PMAINT_TRY_AS(err, "cannot read %s", path);
    *found = true;
    return NULL;
}

static pmaint_error *read_folder(bool *found, pmaint_properties *conf, const char *folder,
                                 const char *below, apr_pool_t *pool)
{
    if (!folder || !*folder)
        return NULL;
    PMAINT_TRY(pmaint__format(&folder, pool, "%s%s", folder, below));
    PMAINT_TRY(pmaint__read_site(found, conf, folder, "core-site.xml", pool));
    return pmaint__read_site(found, conf, folder, "hdfs-site.xml", pool);
}

static pmaint_error *read_environment(pmaint_properties *conf, apr_pool_t *pool)
{
    const char *home = getenv("HADOOP_HOME");
    bool found;

    PMAINT_TRY(read_folder(&found, conf, home, "/conf", pool));
    PMAINT_TRY(read_folder(&found, conf, home, "/etc/hadoop", pool));
    return read_folder(&found, conf, getenv("HADOOP_CONF_DIR"), "", pool);
}

/* After a typing error, the environment's cluster would quietly take the place of this one. */
static pmaint_error *read_named_folder(pmaint_properties *conf, const char *folder,
                                       apr_pool_t *pool)
{
    const char *local = pmaint__after_prefix(folder, "file:");
    bool found = false;

    PMAINT_TRY(read_folder(&found, conf, local ? local : folder, "", pool));
    if (!found)
        return pmaint__fail(PMAINT_EINVAL,
                            "hadoop-conf-dir '%s' is not a local directory with a core-site.xml or "
                            "an hdfs-site.xml",
                            folder);
    return NULL;
}

static pmaint_error *read_files(pmaint_properties *conf, const pmaint_properties *options,
                                apr_pool_t *pool)
{
    const char *loader = pmaint_properties_get(options, "hadoop-conf-loader");
    const char *folder = pmaint_properties_get(options, "hadoop-conf-dir");
    bool all = !loader || pmaint__equal_ignoring_case(loader, "all");
    bool from_environment = all || pmaint__equal_ignoring_case(loader, "env");
    bool from_option = all || pmaint__equal_ignoring_case(loader, "option");

    if (!from_environment && !from_option)
        return pmaint__fail(PMAINT_EINVAL, "hadoop-conf-loader is '%s', not all, env or option",
                            loader);
    if (from_environment)
        PMAINT_TRY(read_environment(conf, pool));
    return from_option && folder && *folder ? read_named_folder(conf, folder, pool) : NULL;
}

pmaint_error *pmaint__hadoop_conf_add(pmaint_properties *conf, const pmaint_properties *options)
{
    PMAINT_TRY(pmaint__properties_set_all(conf, options));
    for (size_t i = 0; i < pmaint_properties_count(options); i++) {
        const char *key = pmaint__after_prefix(pmaint_properties_key(options, i), "hadoop.");

        if (key && *key)
            PMAINT_TRY(pmaint__properties_set(conf, key, pmaint_properties_value(options, i)));
    }
    return NULL;
}

pmaint_error *pmaint__hadoop_conf_load(pmaint_properties **out, const pmaint_properties *options,
                                       apr_pool_t *pool)
{
    PMAINT_TRY(pmaint__properties_create(out, NULL, pool));
    PMAINT_TRY(read_files(*out, options, pool));
    return pmaint__hadoop_conf_add(*out, options);
}

pmaint_error *pmaint__hadoop_conf_get(const char **out, const pmaint_properties *conf,
                                      const char *key, apr_pool_t *pool)
{
    *out = pmaint_properties_get(conf, key);
    for (int done = 0; *out; done++) {
        const char *start = strstr(*out, "${"), *end = start ? strchr(start, '}') : NULL, *name;

        if (!end)
            break;
        PMAINT_TRY(pmaint__copy(&name, (pmaint_bytes){start + 2, (size_t)(end - start - 2)}, pool));
        const char *variable = pmaint__after_prefix(name, "env.");
        const char *value = variable ? getenv(variable) : pmaint_properties_get(conf, name);
        if (!value || done == MAX_SUBSTITUTIONS)
            return pmaint__fail(PMAINT_EINVAL, "%s refers to ${%s}, which %s", key, name,
                                value ? "never ends" : "is not set");
        PMAINT_TRY(
            pmaint__format(out, pool, "%.*s%s%s", (int)(start - *out), *out, value, end + 1));
    }
    return NULL;
}

/* `u=rwx,g=rx,o=` says what is allowed. */
static bool parse_symbolic_umask(unsigned *out, const char *text)
{
    *out = 0777;
    while (*text) {
        unsigned classes = 0, rights = 0;

        for (; *text && strchr("ugoa", *text); text++)
            classes |= *text == 'u' ? 0700 : *text == 'g' ? 070 : *text == 'o' ? 07 : 0777;
        if (!classes || *text++ != '=')
            return false;
        for (; *text && strchr("rwx", *text); text++)
            rights |= *text == 'r' ? 0444 : *text == 'w' ? 0222 : 0111;
        *out = (*out | classes) & ~(classes & rights);
        if (*text && *text++ != ',')
            return false;
    }
    return true;
}

pmaint_error *pmaint__hadoop_umask(unsigned *out, const pmaint_properties *conf, apr_pool_t *pool)
{
    const char *text;

    *out = 022;
    PMAINT_TRY(pmaint__hadoop_conf_get(&text, conf, UMASK_KEY, pool));
    if (!text || !*text)
        return NULL;
    if (strspn(text, "01234567") == strlen(text) && strlen(text) <= 4)
        *out = strtoul(text, NULL, 8) & 0777;
    else if (!parse_symbolic_umask(out, text))
        return pmaint__fail(PMAINT_EINVAL,
                            UMASK_KEY " is '%s': write it as 022 or u=rwx,g=rx,o=", text);
    return NULL;
}
