#include "base/utf8.h"

size_t pmaint__measure_character(bool *valid, const unsigned char *at, size_t left)
{
    unsigned char lead = at[0];
    size_t wanted = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4, size = 1;
    unsigned char least = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
    unsigned char most = lead == 0xf4 ? 0x8f : 0xbf;

    *valid = lead < 0x80;
    if (lead < 0xc2 || lead > 0xf4)
        return 1;
    for (; size < wanted && size < left && at[size] >= least && at[size] <= most; size++)
        least = 0x80, most = 0xbf;
    /* The three bytes of a surrogate are replaced as one. */
    *valid = size == wanted && !(lead == 0xed && at[1] >= 0xa0);
    return size;
}

bool pmaint__is_utf8(pmaint_bytes bytes)
{
    const unsigned char *text = (const unsigned char *)bytes.data;
    bool valid = true;

    for (size_t at = 0; valid && at < bytes.size;)
        at += pmaint__measure_character(&valid, text + at, bytes.size - at);
    return valid;
}

static size_t measure_printable(bool *printable, pmaint_bytes bytes, size_t start)
{
    const unsigned char *at = (const unsigned char *)bytes.data + start;
    size_t size = pmaint__measure_character(printable, at, bytes.size - start);

    *printable = *printable && *at >= ' ' && *at != 0x7f && !(*at == 0xc2 && at[1] < 0xa0);
    return size;
}

bool pmaint__is_printable(pmaint_bytes bytes)
{
    bool printable = true;

    for (size_t at = 0; printable && at < bytes.size;)
        at += measure_printable(&printable, bytes, at);
    return printable;
}

pmaint_excerpt pmaint__excerpt(pmaint_bytes bytes)
{
    pmaint_excerpt out = {""};
    size_t used = 0;

    bytes = pmaint__trim(bytes);
    for (size_t at = 0; at < bytes.size && bytes.data[at] != '\n' && bytes.data[at] != '\r';) {
        bool printable;
        size_t size = measure_printable(&printable, bytes, at), shown = printable ? size : 1;

        if (used + shown + sizeof "..." > sizeof out.text) {
            memcpy(out.text + used, "...", sizeof "...");
            break;
        }
        memcpy(out.text + used, printable ? bytes.data + at : "?", shown);
        used += shown;
        at += size;
    }
    return out;
}
