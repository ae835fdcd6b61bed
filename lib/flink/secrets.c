#include "flink/secrets.h"

#include "base/secret_words.h"

#define STARS "******"
#define BLANKS " \t\r\n"
#define KEY_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"

/* Starring each `1` or `no` of a message would garble it, and give such a value away. */
#define SHORTEST_SECRET 4
#define LONGEST_KEY 256

/* Up to the closing quote. Two quotes stand for one. */
static pmaint_bytes quoted(const char *start)
{
    const char *end = start + strcspn(start, "'");

    while (*end && end[1] == '\'')
        end += 2 + strcspn(end + 2, "'");
    return (pmaint_bytes){start, (size_t)(end - start)};
}

/* The value of the pair in whose key `at` lies. One without quotes can hold anything. */
static pmaint_bytes value_after(const char *at)
{
    for (size_t i = 0; i < LONGEST_KEY && *at && strchr(KEY_CHARACTERS, *at); i++)
        at++;

    bool is_sql = *at == '\'';
    at += is_sql;
    at += strspn(at, BLANKS);
    if (*at != '=')
        return (pmaint_bytes){0};
    at += 1 + strspn(at + 1, BLANKS);
    return is_sql && *at == '\'' ? quoted(at + 1) : pmaint__bytes(at);
}

/* In `user:password@host`. A password can hold a slash, so the word's last `@` ends it. */
static pmaint_bytes password_in(const char *authority)
{
    const char *colon = authority + strcspn(authority, ":/'" BLANKS);
    const char *at = *colon == ':' ? memrchr(colon, '@', strcspn(colon, "'" BLANKS)) : NULL;

    return at ? (pmaint_bytes){colon + 1, (size_t)(at - colon - 1)} : (pmaint_bytes){0};
}

static pmaint_bytes secret_at(const char *at)
{
    if (pmaint__after_prefix(at, "://"))
        return password_in(at + 3);
    return pmaint__starts_with_secret_word(at, SIZE_MAX) ? value_after(at) : (pmaint_bytes){0};
}

/* The value may be the rest of a list of pairs, so its first item counts by itself too. */
static pmaint_error *remember(pmaint_strings *secrets, pmaint_bytes secret, apr_pool_t *pool)
{
    const char *whole, *first;

    PMAINT_TRY(pmaint__copy(&whole, secret, pool));
    PMAINT_TRY(pmaint__copy(&first, (pmaint_bytes){whole, strcspn(whole, ",&;")}, pool));
    PMAINT_PUSH(secrets, pool, whole);
    PMAINT_PUSH(secrets, pool, first);
    return NULL;
}

pmaint_error *pmaint__mask_secrets(const char **out, pmaint_strings *secrets, const char *text,
                                   apr_pool_t *pool)
{
    pmaint_buffer masked = {0};

    for (const char *at = text; *at;) {
        pmaint_bytes secret = secret_at(at);

        if (!secret.size) {
            at++;
            continue;
        }
        PMAINT_TRY(remember(secrets, secret, pool));
        PMAINT_TRY(
            pmaint__append_format(&masked, pool, "%.*s" STARS, (int)(secret.data - text), text));
        text = at = secret.data + secret.size;
    }
    PMAINT_TRY(pmaint__append(&masked, pmaint__bytes(text), pool));
    *out = pmaint__buffer_text(&masked);
    return NULL;
}

pmaint_error *pmaint__hide_secrets(const char **out, const pmaint_strings *secrets,
                                   const char *text, apr_pool_t *pool)
{
    pmaint_buffer hidden = {0};

    PMAINT_TRY(pmaint__append(&hidden, pmaint__bytes(text), pool));
    /* They are sought in the original, since the stars over one would hide another that holds it.
     */
    for (size_t i = 0; i < secrets->count; i++) {
        const char *secret = secrets->items[i];
        size_t length = strlen(secret);

        for (const char *at = text; length >= SHORTEST_SECRET && (at = strstr(at, secret)); at++)
            memset(hidden.items + (at - text), '*', length);
    }
    *out = pmaint__buffer_text(&hidden);
    return NULL;
}
