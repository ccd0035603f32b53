/* excerpt.h: collects text of any length in bounded memory, keeping its head and its tail. */
#ifndef RESULTS_EXCERPT_H
#define RESULTS_EXCERPT_H

#include <glib.h>

enum {
    EXCERPT_MESSAGE_BYTES = 8 << 10,
    EXCERPT_DETAIL_BYTES = 64 << 10,
};

/* All zeros is an empty excerpt. */
typedef struct {
    GString *kept;
    gsize dropped; /* Bytes that were between the head and the rest of `kept`. */
} Excerpt;

void excerpt_append(Excerpt *excerpt, const char *text, gsize length);
/* Makes what is appended next start on a line of its own. */
void excerpt_break(Excerpt *excerpt);
/* Appends `text` on a line of its own. Accepts NULL. */
void excerpt_add_line(Excerpt *excerpt, const char *text);
/* The same with all that `from` holds, which is left empty. */
void excerpt_absorb(Excerpt *excerpt, Excerpt *from);

/* At most about `limit` bytes, without colours, carriage returns or blank lines around it. NULL if
 * that leaves nothing. */
char *excerpt_text(const Excerpt *excerpt, gsize limit);

static inline gboolean excerpt_is_empty(const Excerpt *excerpt)
{
    return excerpt->kept == NULL || excerpt->kept->len == 0;
}

void excerpt_reset(Excerpt *excerpt); /* Keeps its memory for the next text. */
void excerpt_clear(Excerpt *excerpt);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Excerpt, excerpt_clear)

#endif
