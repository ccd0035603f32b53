/* Go's cover profile. Every line from a block's start to its end counts, as in `go tool cover`'s
 * HTML; Go's own percentage counts statements. */
#include "coverage/readers/reader.h"

#include <string.h>

/* A few bytes can claim any number of lines, so what they may claim is bounded. */
enum {
    FREE_LINES = 2000000,
    LINES_FOR_EACH_BLOCK = 100,
    FIELDS = 6,
};

typedef struct {
    Sheet *sheet;
    guint64 blocks, lines;
} Profile;

/* LINE.COLUMN,LINE.COLUMN STATEMENTS HITS */
static gboolean read_fields(const char *text, guint64 fields[FIELDS])
{
    for (int i = 0; i < FIELDS; i++) {
        char *end;
        fields[i] = g_ascii_strtoull(text, &end, 10);
        if (!g_ascii_isdigit(*text) || *end != ".,.  "[i])
            return FALSE;
        text = end + 1;
    }
    return fields[0] <= fields[2] && fields[2] <= G_MAXINT32;
}

static void read_block(gpointer state, char *text)
{
    Profile *profile = state;
    Sheet *sheet = profile->sheet;
    if (g_str_has_prefix(text, "mode:"))
        return;
    char *colon = strrchr(text, ':');
    guint64 fields[FIELDS];
    if (colon == NULL || colon == text || !read_fields(colon + 1, fields)) {
        sheet_turn_to(sheet, NULL, NULL);
        sheet_malformed(sheet, "'%.100s' is no block of a Go profile", text);
        return;
    }
    *colon = '\0';
    guint64 first = fields[0], last = fields[2], statements = fields[4], hits = fields[5];
    if (sheet->current == NULL || strcmp(sheet->current->file->path, text) != 0)
        sheet_turn_to(sheet, NULL, text);
    profile->lines += last - first;
    if (profile->lines > FREE_LINES + ++profile->blocks * LINES_FOR_EACH_BLOCK) {
        sheet_malformed(sheet,
                        "the blocks span more lines than the limit of 2,000,000 and 100 each");
        return;
    }
    for (guint64 number = first; statements > 0 && number <= last; number++)
        sheet_add_line(sheet, number, hits, (CoverageCount){0});
}

const CoverageReader gocover_reader = {
    .name = "gocover",
    .repeats = REPEATS_RETELL,
    .names = NAMES_ARE_IMPORTS,
    .state_size = sizeof(Profile),
    .openings = (const char *const[]){"mode:", NULL},
    .line = read_block,
};
