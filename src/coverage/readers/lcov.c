/* LCOV. Its LF, LH, BRF and BRH are often missing or wrong, and are not read. */
#include "coverage/readers/reader.h"

#include <string.h>

enum {
    BATCH = 256,
    PLAIN_DIGITS = 9,
};

typedef struct {
    Sheet *sheet;
    gboolean unfinished; /* A record has begun, if only with its test's name. */
} Lcov;

/* NUMBER,HITS and perhaps a checksum. */
static gboolean read_line_record(Sheet *sheet, const char *text)
{
    guint64 number, hits;
    text = read_count(text, &number);
    text = text != NULL && *text == ',' ? read_count(text + 1, &hits) : NULL;
    if (text == NULL || (*text != '\0' && *text != ','))
        return FALSE;
    sheet_add_line(sheet, number, hits, (CoverageCount){0});
    return TRUE;
}

/* NUMBER,BLOCK,BRANCH,HITS, where BRANCH may be an expression with commas and HITS a dash. */
static gboolean read_branch_record(Sheet *sheet, char *text)
{
    guint64 number, hits = 0;
    char *block = (char *)read_count(text, &number);
    char *branch = block != NULL && *block == ',' ? strchr(block + 1, ',') : NULL;
    char *taken = branch != NULL ? strrchr(branch + 1, ',') : NULL;
    if (taken == NULL)
        return FALSE;
    const char *rest = strcmp(taken, ",-") == 0 ? "" : read_count(taken + 1, &hits);
    if (rest == NULL || *rest != '\0')
        return FALSE;
    *branch = *taken = '\0';
    guint32 block_label = coverage_label(block + 1), label = coverage_label(branch + 1);
    if (block_label == COUNTED_BLOCK && label < G_MAXUINT16)
        sheet_add_counted_branches(sheet, number, (CoverageCount){hits ? label + 1 : 0, label + 1});
    else
        sheet_add_branch(sheet, number, block_label, label, hits);
    return TRUE;
}

static void read_other_record(Lcov *lcov, const char *text)
{
    Sheet *sheet = lcov->sheet;
    gsize key = strspn(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
    gboolean names_file = g_str_has_prefix(text, "SF:") || g_str_has_prefix(text, "KF:");
    if (strcmp(text, "end_of_record") == 0) {
        sheet_turn_to(sheet, NULL, NULL);
        lcov->unfinished = FALSE;
    } else if (key == 0 || text[key] != ':' || strcmp(text, "SF:") == 0) {
        sheet_malformed(sheet, "'%.60s' is no LCOV record", text);
    } else if (names_file && sheet->current != NULL) {
        sheet_cut_short(sheet, "a record has no end_of_record");
    } else if (names_file) {
        sheet_turn_to(sheet, NULL, text + 3 + strspn(text + 3, " "));
        lcov->unfinished = TRUE;
    } else if (g_str_has_prefix(text, "TN:")) {
        sheet_stamp(sheet, text);
        lcov->unfinished = TRUE;
    }
}

static void read_record(gpointer state, char *text)
{
    Lcov *lcov = state;
    Sheet *sheet = lcov->sheet;
    gboolean is_line = text[0] == 'D' && text[1] == 'A' && text[2] == ':';
    if (!is_line && strncmp(text, "BRDA:", 5) != 0)
        read_other_record(lcov, text);
    else if (sheet->current == NULL)
        sheet_malformed(sheet, "'%.60s' follows no SF record that would name its file", text);
    else if (!(is_line ? read_line_record(sheet, text + 3) : read_branch_record(sheet, text + 5)))
        sheet_malformed(sheet, "'%.60s' is not %s", text,
                        is_line ? "DA:LINE,HITS" : "BRDA:LINE,BLOCK,BRANCH,HITS");
}

/* Digits and then `end`. NULL, also as `text`, is for anything else. */
static inline const char *skim_number(const char *text, char end, guint32 *number)
{
    guint32 value = text != NULL ? (guchar)*text - (guint32)'0' : 10;
    if (value > 9)
        return NULL;
    const char *at = text + 1;
    for (guint32 digit; (digit = (guchar)*at - (guint32)'0') <= 9; at++)
        value = value * 10 + digit;
    *number = value;
    if (at - text > PLAIN_DIGITS)
        return NULL;
    if (G_LIKELY(*at == end))
        return at + 1;
    return end == '\n' && at[0] == '\r' && at[1] == '\n' ? at + 2 : NULL;
}

/* "DA:NUMBER," */
static inline const char *skim_line_number(const char *text, guint32 *number)
{
    if (text[0] != 'D' || text[1] != 'A' || text[2] != ':')
        return NULL;
    text = skim_number(text + 3, ',', number);
    return text != NULL && *number > 0 && *number < HIDDEN_LINE ? text : NULL;
}

static const char *skim_lines(Sheet *sheet, const char *text)
{
    CoverageLine batch[BATCH];
    guint count = 0;
    for (guint32 number = 0, hits = 0; count < BATCH; count++) {
        const char *next = skim_number(skim_line_number(text, &number), '\n', &hits);
        if (next == NULL)
            break;
        batch[count] = (CoverageLine){number, .hits = hits};
        text = next;
    }
    g_array_append_vals(sheet->lines, batch, count);
    return text;
}

static const char *skim_branches(Sheet *sheet, const char *text)
{
    CoverageBranch batch[BATCH];
    guint count = 0;
    for (; count < BATCH; count++) {
        CoverageBranch *one = &batch[count];
        const char *next =
            text[0] == 'B' && text[1] == 'R' ? skim_line_number(text + 2, &one->line) : NULL;
        next = skim_number(skim_number(next, ',', &one->block), ',', &one->branch);
        one->hits = 0;
        if (next != NULL && next[0] == '-' && next[1] == '\n')
            next += 2;
        else
            next = skim_number(next, '\n', &one->hits);
        if (next == NULL || one->block == COUNTED_BLOCK)
            break;
        text = next;
    }
    g_array_append_vals(sheet->branches, batch, count);
    return text;
}

/* Nearly all of a report is such records, and taking them a line at a time costs three times as
 * much. Any other, and any defect, is left for read_record(). */
static gsize skim(gpointer state, const char *text)
{
    Sheet *sheet = ((Lcov *)state)->sheet;
    const char *at = text;
    for (const char *before = NULL; sheet->current != NULL && at != before;) {
        before = at;
        at = *at == 'D' ? skim_lines(sheet, at) : skim_branches(sheet, at);
    }
    return (gsize)(at - text);
}

static void finish(gpointer state)
{
    Lcov *lcov = state;
    if (lcov->unfinished)
        sheet_cut_short(lcov->sheet, "the report stops before its last end_of_record");
}

const CoverageReader lcov_reader = {
    .name = "lcov",
    .repeats = REPEATS_ADD,
    .state_size = sizeof(Lcov),
    .openings = (const char *const[]){"TN:", "SF:", "KF:", NULL},
    .line = read_record,
    .skim = skim,
    .finish = finish,
};
