#include "io/path.h"

#include <errno.h>
#include <limits.h>
#include <unistd.h>

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define DIGITS "0123456789"

/* Who wrote a path. A person may give a relative one; a table may not. */
typedef enum origin { TYPED, STORED } origin;

typedef struct uri_parts {
    pmaint_bytes scheme; /* Empty for a local path. */
    pmaint_bytes authority;
    const char *path;
} uri_parts;

size_t pmaint__path_scheme_length(const char *text)
{
    if (*text == '/' || strspn(text, LETTERS) == 0)
        return 0;
    size_t length = strspn(text, LETTERS DIGITS "+-.");
    return text[length] == ':' ? length : 0;
}

static bool is(pmaint_bytes bytes, const char *text)
{
    return pmaint__bytes_equal(bytes, pmaint__bytes(text));
}

bool pmaint__path_is_segment(pmaint_bytes name)
{
    return name.size > 0 && !is(name, ".") && !is(name, "..") &&
           !memchr(name.data, '/', name.size) && !memchr(name.data, '\0', name.size);
}

/* A secret can hold a slash, which hides its `@`. So any colon but that of a port counts. */
static bool has_password(const uri_parts *parts)
{
    const char *host = parts->authority.data;
    const char *end = host + parts->authority.size;
    const char *at = memrchr(host, '@', parts->authority.size);

    if (at) {
        if (memchr(host, ':', (size_t)(at - host)))
            return true;
        host = at + 1;
    }
    const char *bracket = *host == '[' ? memchr(host, ']', (size_t)(end - host)) : NULL;
    if (bracket)
        host = bracket;
    const char *colon = memchr(host, ':', (size_t)(end - host));
    if (!colon)
        return false;
    size_t digits = strspn(colon + 1, DIGITS);
    return digits == 0 || colon + 1 + digits != end || digits > 5;
}

static pmaint_status status_for(origin from)
{
    return from == TYPED ? PMAINT_EINVAL : PMAINT_ECORRUPT;
}

static pmaint_error *lower_case(pmaint_bytes *out, pmaint_bytes text, apr_pool_t *pool)
{
    char *lower;

    PMAINT_ALLOC(lower, text.size + 1, pool);
    for (size_t i = 0; i < text.size; i++) {
        char c = text.data[i];

        lower[i] = (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
    }
    *out = (pmaint_bytes){lower, text.size};
    return NULL;
}

static pmaint_error *parse(uri_parts *out, const char *text, origin from, apr_pool_t *pool)
{
    size_t length = pmaint__path_scheme_length(text);
    pmaint_bytes scheme;

    *out = (uri_parts){.authority = {"", 0}, .path = text};
    if (length == 0)
        return NULL;
    PMAINT_TRY(lower_case(&scheme, (pmaint_bytes){text, length}, pool));
    bool local = is(scheme, "file");
    if (text[length + 1] != '/' && !local)
        return NULL;

    out->path = text + length + 1;
    if (pmaint__after_prefix(out->path, "//")) {
        out->authority = (pmaint_bytes){out->path + 2, strcspn(out->path + 2, "/")};
        out->path += 2 + out->authority.size;
    }
    if (has_password(out))
        return pmaint__fail(from == TYPED ? PMAINT_EINVAL : PMAINT_EUNSUPPORTED,
                            "a '%s' URI has a password or a bad port; give credentials as options",
                            scheme.data);
    if (!local)
        out->scheme = scheme;
    else if (out->authority.size || *out->path != '/')
        return pmaint__fail(status_for(from),
                            "a 'file' URI names no host and an absolute path, as in file:///data");
    return NULL;
}

/* Appends each segment of `path` with a slash before it. `..` stops at `root`. */
static pmaint_error *append_segments(pmaint_buffer *out, size_t root, const char *path, origin from,
                                     apr_pool_t *pool)
{
    while (*(path += strspn(path, "/"))) {
        pmaint_bytes segment = {path, strcspn(path, "/")};

        path += segment.size;
        if (is(segment, "..")) {
            if (from == STORED || out->count == root)
                return pmaint__fail(status_for(from), "'..' leads out of its directory");
            out->count = pmaint__path_parent((pmaint_bytes){out->items, out->count}).size;
            out->items[out->count] = '\0';
        } else if (!is(segment, ".")) {
            PMAINT_TRY(pmaint__append(out, pmaint__bytes("/"), pool));
            PMAINT_TRY(pmaint__append(out, segment, pool));
        }
    }
    return NULL;
}

static pmaint_error *append_working_directory(pmaint_buffer *out, apr_pool_t *pool)
{
    char directory[PATH_MAX];

    if (!getcwd(directory, sizeof directory))
        return pmaint__fail_errno(errno, "cannot find the working directory");
    return append_segments(out, 0, directory, TYPED, pool);
}

static pmaint_error *normalize(const char **out, const char *text, origin from, apr_pool_t *pool)
{
    pmaint_buffer path = {0};
    size_t root = 0;
    uri_parts parts;

    if (!*text)
        return pmaint__fail(status_for(from), "the path is empty");
    PMAINT_TRY(parse(&parts, text, from, pool));
    if (parts.scheme.size) {
        PMAINT_TRY(pmaint__append(&path, parts.scheme, pool));
        PMAINT_TRY(pmaint__append(&path, pmaint__bytes("://"), pool));
        PMAINT_TRY(pmaint__append(&path, parts.authority, pool));
        root = path.count;
    } else if (*parts.path != '/') {
        if (from == STORED)
            return pmaint__fail(PMAINT_ECORRUPT, "the path '%s' is not absolute", text);
        PMAINT_TRY(append_working_directory(&path, pool));
    }
    PMAINT_TRY_AS(append_segments(&path, root, parts.path, from, pool), "bad path '%s'", text);
    *out = path.count ? path.items : "/";
    return NULL;
}

pmaint_error *pmaint__path_normalize(const char **out, const char *text, apr_pool_t *pool)
{
    PMAINT_NEED(text);
    return normalize(out, text, TYPED, pool);
}

pmaint_error *pmaint__path_from_table(const char **out, pmaint_bytes uri, apr_pool_t *pool)
{
    const char *text;

    if (uri.size == 0 || memchr(uri.data, '\0', uri.size))
        return pmaint__fail(PMAINT_ECORRUPT, "a path is empty or holds a NUL");
    PMAINT_TRY(pmaint__copy(&text, uri, pool));
    return normalize(out, text, STORED, pool);
}

/* The local root is the one path that ends in its own separator. */
static size_t length_before_separator(const char *directory)
{
    return pmaint__equal(directory, "/") ? 0 : strlen(directory);
}

pmaint_error *pmaint__path_join(const char **out, const char *directory, const char *name,
                                apr_pool_t *pool)
{
    size_t head = length_before_separator(directory);
    size_t tail = strlen(name) + 1;
    char *path;

    PMAINT_ALLOC(path, head + 1 + tail, pool);
    memcpy(path, directory, head);
    path[head] = '/';
    memcpy(path + head + 1, name, tail);
    *out = path;
    return NULL;
}

static const char *last_slash(pmaint_bytes path)
{
    return path.size ? memrchr(path.data, '/', path.size) : NULL;
}

pmaint_bytes pmaint__path_name(pmaint_bytes path)
{
    const char *slash = last_slash(path);

    return slash ? (pmaint_bytes){slash + 1, path.size - (size_t)(slash + 1 - path.data)} : path;
}

pmaint_bytes pmaint__path_parent(pmaint_bytes path)
{
    const char *slash = last_slash(path);

    return (pmaint_bytes){path.data, slash ? (size_t)(slash - path.data) : 0};
}

const char *pmaint__path_below(const char *path, const char *directory)
{
    size_t length = length_before_separator(directory);

    if (strncmp(path, directory, length) != 0 || path[length] != '/' || !path[length + 1])
        return NULL;
    return path + length + 1;
}

pmaint_bytes pmaint__checksum_owner(const char *name)
{
    size_t size = strlen(name), marks = strlen("..crc");

    if (name[0] != '.' || size <= marks || !pmaint__ends_with(name, ".crc"))
        return (pmaint_bytes){0};
    return (pmaint_bytes){name + 1, size - marks};
}

static const char *after_s3_scheme(const char *path)
{
    size_t length = pmaint__path_scheme_length(path);
    pmaint_bytes scheme = {path, length};

    return is(scheme, "s3") || is(scheme, "s3a") || is(scheme, "s3n") ? path + length : NULL;
}

/* Whether `full` is `bare` with a whole authority, or a port, where that has none. */
static bool adds_authority(const char *full, const char *bare)
{
    size_t scheme = pmaint__path_scheme_length(bare), start = scheme + strlen("://");

    if (!scheme)
        return false;

    size_t end = start + strcspn(bare + start, "/");
    return strncmp(full, bare, end) == 0 && (end == start || full[end] == ':') &&
           pmaint__equal(strchr(full + end, '/'), bare + end);
}

bool pmaint__same_place(const char *a, const char *b)
{
    if (after_s3_scheme(a))
        return pmaint__equal(after_s3_scheme(a), after_s3_scheme(b));
    return pmaint__equal(a, b) || adds_authority(a, b) || adds_authority(b, a);
}
