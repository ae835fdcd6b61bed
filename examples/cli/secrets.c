#include "secrets.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include <paimonmaint.h>

/* Starring each `1` or `no` of a message would garble it, and give such a value away. */
#define SHORTEST_SECRET 4

/* Secrets are sought in the original, since the stars over one would hide another that holds it. */
typedef struct draft {
    const char *original;
    char *starred;
} draft;

static void star_out(draft message, const char *secret, size_t length)
{
    for (; length && isspace((unsigned char)*secret); length--)
        secret++;
    while (length && isspace((unsigned char)secret[length - 1]))
        length--;
    if (length < SHORTEST_SECRET)
        return;
    for (size_t at = 0; message.original[at]; at++)
        if (strncmp(message.original + at, secret, length) == 0)
            memset(message.starred + at, '*', length);
}

/* A word can be one pair whose value holds commas, or a list of pairs, so both are tried. */
static void conceal_values(draft message, const char *word)
{
    for (const char *key = word; *key;) {
        const char *end = key + strcspn(key, "=,");

        if (*end == '=' && pmaint_key_sounds_secret(key, (size_t)(end - key))) {
            star_out(message, end + 1, strlen(end + 1));
            star_out(message, end + 1, strcspn(end + 1, ","));
        }
        key = end + (*end != '\0');
    }
}

/* In `scheme://user:password@host`. A password can hold a slash, so the last `@` ends it. */
static void conceal_password(draft message, const char *word)
{
    const char *scheme_end = strstr(word, "://"), *at = strrchr(word, '@');

    if (!scheme_end || !at)
        return;

    const char *user = scheme_end + 3, *colon = user + strcspn(user, ":/");
    if (*colon == ':' && colon < at)
        star_out(message, colon + 1, (size_t)(at - colon - 1));
}

static bool is_equals_sign(const char *text)
{
    return strchr(text, '=') && !text[strspn(text, "=> \t\r\n")];
}

/* Every piece between quotes is tried, since one in a comment would swap inside and outside. */
static bool conceal_literals(draft message, const char *sql)
{
    char *pieces = strdup(sql), *rest = pieces;
    const char *key = "", *between = "";

    while (rest) {
        const char *piece = strsep(&rest, "'\"");

        if (is_equals_sign(between) && pmaint_key_sounds_secret(key, strlen(key)))
            star_out(message, piece, strlen(piece));
        conceal_values(message, piece);
        conceal_password(message, piece);
        key = between;
        between = piece;
    }

    bool is_done = pieces != NULL;
    free(pieces);
    return is_done;
}

char *secrets_conceal(const secret_source *secrets, const char *message)
{
    char *copy = strdup(message);
    const draft both = {message, copy};

    for (size_t i = 0; copy && i < secrets->count; i++) {
        if (secrets->words[i] == secrets->sql)
            continue;
        conceal_values(both, secrets->words[i]);
        conceal_password(both, secrets->words[i]);
    }
    if (copy && secrets->sql && !conceal_literals(both, secrets->sql)) {
        free(copy);
        return NULL;
    }
    return copy;
}

bool secrets_may_be_in(const char *text)
{
    const char *scheme_end = strstr(text, "://");

    return pmaint_key_sounds_secret(text, strlen(text)) || (scheme_end && strchr(scheme_end, '@'));
}
