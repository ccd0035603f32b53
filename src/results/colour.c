#include "results/colour.h"

#include "results/format.h"

gsize colour_length(const char *text)
{
    /* Part of how terminfo ends a colour. */
    if (text_after(text, "\x1B(B") != NULL)
        return strlen("\x1B(B");
    const char *codes = text_after(text, "\x1B[");
    if (codes == NULL)
        codes = text_after(text, "\u241B[");
    if (codes == NULL)
        codes = text_after(text, "#x1B[");
    if (codes == NULL)
        return 0;
    const char *final = codes + strspn(codes, "0123456789;");
    return *final == 'm' || *final == 'K' ? (gsize)(final + 1 - text) : 0;
}

void colour_strip(TextLine *line)
{
    char *out = memchr(line->text, '\x1B', line->length);
    if (out == NULL)
        return;
    for (const char *in = out; in < line->text + line->length;) {
        gsize colour = colour_length(in);
        if (colour == 0)
            *out++ = *in++;
        in += colour;
    }
    *out = '\0';
    line->length = (gsize)(out - line->text);
}
