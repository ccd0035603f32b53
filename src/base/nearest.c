#include "base/nearest.h"

#include <string.h>

enum {
    LONGEST_COMPARED = 255,
    SHORTEST_PREFIX = 3
};

static gboolean same(char a, char b)
{
    return g_ascii_tolower(a) == g_ascii_tolower(b);
}

guint nearest_distance(const char *a, const char *b)
{
    gsize a_length = strnlen(a, LONGEST_COMPARED);
    gsize b_length = strnlen(b, LONGEST_COMPARED);
    guint rows[3][LONGEST_COMPARED + 1] = {{0}};
    for (gsize j = 0; j <= b_length; j++)
        rows[0][j] = (guint)j;
    for (gsize i = 1; i <= a_length; i++) {
        guint *row = rows[i % 3];
        const guint *above = rows[(i + 2) % 3];
        const guint *two_above = rows[(i + 1) % 3];
        row[0] = (guint)i;
        for (gsize j = 1; j <= b_length; j++) {
            guint replaced = above[j - 1] + !same(a[i - 1], b[j - 1]);
            guint inserted_or_deleted = MIN(above[j], row[j - 1]) + 1;
            row[j] = MIN(replaced, inserted_or_deleted);
            if (i > 1 && j > 1 && same(a[i - 1], b[j - 2]) && same(a[i - 2], b[j - 1]))
                row[j] = MIN(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[a_length % 3][b_length];
}

const char *nearest_word(const char *word, const char *const *known)
{
    gsize length = strlen(word);
    guint tolerated = (guint)(length + 2) / 3;
    const char *best = NULL;
    guint best_distance = G_MAXUINT;
    for (; *known != NULL; known++) {
        guint distance = nearest_distance(word, *known);
        gboolean abbreviated =
            length >= SHORTEST_PREFIX && g_ascii_strncasecmp(word, *known, length) == 0;
        if ((distance <= tolerated || abbreviated) && distance < best_distance) {
            best = *known;
            best_distance = distance;
        }
    }
    return best;
}
