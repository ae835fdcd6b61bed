#include "base/secret_words.h"

#include <apr_cstr.h>

bool pmaint__starts_with_secret_word(const char *text, size_t size)
{
    static const char *const WORDS[] = {
        "secret",     "password",  "passwd",      "token",         "credential",  "access-key",
        "access.key", "accesskey", "account.key", "private.key",   "private-key", "encryption.key",
        "api-key",    "api.key",   "jaas.config", "authorization", "azure.sas"};

    for (size_t i = 0; i < PMAINT_COUNT(WORDS); i++)
        if (strlen(WORDS[i]) <= size && apr_cstr_casecmpn(text, WORDS[i], strlen(WORDS[i])) == 0)
            return true;
    return false;
}

int pmaint_key_sounds_secret(const char *key, size_t size)
{
    for (size_t i = 0; key && i < size; i++)
        if (pmaint__starts_with_secret_word(key + i, size - i))
            return 1;
    return 0;
}
