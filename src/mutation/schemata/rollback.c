#include "mutation/schemata/rollback.h"

#include "base/regex.h"
#include "mutation/lenient.h"
#include "tree/path.h"

#include <string.h>

static const char file_not_compiled[] = "its file does not compile when woven";

typedef enum {
    MENTION_FILE, /* With no line, as a linker's. */
    MENTION_LINE, /* Such as "in expansion of macro", for an error that stands elsewhere. */
    MENTION_ERROR,
} Weight;

typedef struct {
    Cloth *cloth;
    Weight weight;
    guint line;
    const char *text; /* From the file's name to the end of the log's line. */
} Mention;

static gboolean is_slash(char c)
{
    return c == '/' || c == '\\';
}

/* How much of `path` stands in `text` just before `end`. */
static gsize shared_ending(const char *path, const char *text, const char *end)
{
    const char *at = path + strlen(path);
    gsize length = 0;
    for (; at > path && end > text && (*--at == *--end || (is_slash(*at) && is_slash(*end)));)
        length++;
    return length;
}

static gboolean is_likeliest(const Fabric *fabric, const Cloth *cloth, const char *text,
                             const char *end)
{
    gsize own = shared_ending(cloth->file->path, text, end);
    for (guint i = 0; i < fabric->cloth_count; i++) {
        if (shared_ending(fabric->cloths[i].file->path, text, end) > own)
            return FALSE;
    }
    return TRUE;
}

static gboolean is_in_name(char c)
{
    return g_ascii_isalnum(c) || c == '_' || c == '-';
}

/* What follows the name is ":12", "(12," or Python's "\", line 12". */
static Mention read_mention(Cloth *cloth, const char *name, const char *rest)
{
    static const char python[] = "\", line ";
    gboolean is_python = g_str_has_prefix(rest, python);
    const char *digits = is_python ? rest + strlen(python) : rest + (*rest == ':' || *rest == '(');
    if (digits == rest || !g_ascii_isdigit(*digits))
        return (Mention){cloth, MENTION_FILE, 0, name};
    guint line = (guint)g_ascii_strtoull(digits, NULL, 10) - lenient_added_lines(cloth->file);
    gboolean is_error = regex_finds("(?i)^[\\d,:)]+ ?-? ?(fatal )?error\\b", digits);
    return (Mention){cloth, is_error ? MENTION_ERROR : MENTION_LINE, line, name};
}

static void find_mentions(Fabric *fabric, const char *line, GArray *mentions)
{
    if (strstr(line, "warning") != NULL && strstr(line, "error") == NULL)
        return;
    for (guint i = 0; i < fabric->cloth_count; i++) {
        Cloth *cloth = &fabric->cloths[i];
        const char *name = path_name(cloth->file->path);
        const char *found = cloth->woven != NULL ? strstr(line, name) : NULL;
        const char *rest = found != NULL ? found + strlen(name) : NULL;
        if (found == NULL || (found > line && is_in_name(found[-1])) || is_in_name(*rest) ||
            !is_likeliest(fabric, cloth, line, rest))
            continue;
        Mention mention = read_mention(cloth, found, rest);
        g_array_append_val(mentions, mention);
    }
}

static gboolean holds(const Strand *strand, guint line)
{
    return strand->first_line <= line && line <= strand->last_line;
}

static void take_out(Cloth *cloth, Strand *strand)
{
    strand->refusal = fabric_not_compiled;
    cloth->is_stale = TRUE;
}

/* The compiler's position is that of the copy, which the user cannot look up. */
static char *at_own_line(const Mention *mention, const Mutant *mutant)
{
    const char *name = path_name(mutant->file->path);
    const char *words = mention->text + strlen(name);
    words += strspn(words, "0123456789(),: -");
    return g_strchomp(g_strdup_printf("%s:%u: %s", name, mutant->from.line, words));
}

/* The innermost first: if one around them is at fault, the next round shows that. `were_placed`
 * is of the build that failed, since several errors may be about one strand. */
static gboolean blame_line(Fabric *fabric, const Mention *mention, const gboolean *were_placed)
{
    Cloth *cloth = mention->cloth;
    guint least = G_MAXUINT;
    guint holders = 0;
    for (Strand *strand = cloth->strands; strand < cloth->strands + cloth->count; strand++) {
        if (were_placed[strand->number] && holds(strand, mention->line)) {
            least = MIN(least, strand->last_line - strand->first_line);
            holders++;
        }
    }
    for (Strand *strand = cloth->strands; strand < cloth->strands + cloth->count; strand++) {
        if (!were_placed[strand->number] || !holds(strand, mention->line) ||
            strand->last_line - strand->first_line != least)
            continue;
        take_out(cloth, strand);
        if (holders == 1 && strand->is_verbatim && mention->weight == MENTION_ERROR &&
            !(fabric->keeps_lines && cloth->weaver->moves_lines) &&
            fabric->errors[strand->number] == NULL)
            fabric->errors[strand->number] = at_own_line(mention, strand->mutant);
    }
    return holders > 0;
}

/* For an error such as "not all paths return a value", or one about a later use of a variable. */
static gboolean blame_function(const Mention *mention)
{
    Cloth *cloth = mention->cloth;
    const MutantFile *file = cloth->file;
    const char *start = file->encoding == NULL ? file->text : NULL;
    for (guint line = 1; start != NULL && line < mention->line % LOOM_LINE_SHIFT; line++)
        start = (start = strchr(start, '\n')) != NULL ? start + 1 : NULL;
    if (start == NULL)
        return FALSE;
    gsize from = g_bytes_get_size(file->bytes) - file->text_length + (gsize)(start - file->text);
    gsize to = from + strcspn(start, "\n");
    gboolean found = FALSE;
    for (Strand *strand = cloth->strands; strand < cloth->strands + cloth->count; strand++) {
        ByteRange function = strand->mutant->function;
        if (strand->refusal == NULL && function.start <= to && from < function.end) {
            take_out(cloth, strand);
            found = TRUE;
        }
    }
    return found;
}

static char **lines_of(const Trial *trial)
{
    g_autoptr(GString) log = g_string_new(trial->log);
    g_autoptr(GPtrArray) findings = run_result_all_findings(trial->run);
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = findings->pdata[i];
        g_string_append_printf(log, "\n%s", finding->detail != NULL ? finding->detail : "");
    }
    return g_strsplit(log->str, "\n", -1);
}

gboolean rollback(Fabric *fabric, const Trial *trial, gboolean by_file)
{
    g_auto(GStrv) lines = lines_of(trial);
    g_autoptr(GArray) mentions = g_array_new(FALSE, FALSE, sizeof(Mention));
    for (char **line = lines; *line != NULL; line++)
        find_mentions(fabric, *line, mentions);
    Weight heaviest = MENTION_FILE;
    for (guint i = 0; i < mentions->len; i++)
        heaviest = MAX(heaviest, g_array_index(mentions, Mention, i).weight);
    g_autofree gboolean *were_placed = g_new(gboolean, fabric->count);
    for (guint i = 0; i < fabric->count; i++)
        were_placed[i] = fabric->strands[i].refusal == NULL;

    for (guint i = 0; !by_file && heaviest > MENTION_FILE && i < mentions->len; i++) {
        const Mention *mention = &g_array_index(mentions, Mention, i);
        if (mention->weight == heaviest)
            blame_line(fabric, mention, were_placed);
    }
    /* An error in no strand's lines may only follow from one that is. */
    for (guint i = 0; i < mentions->len; i++) {
        const Mention *mention = &g_array_index(mentions, Mention, i);
        if (mention->weight == heaviest && !mention->cloth->is_stale &&
            (by_file || heaviest == MENTION_FILE || !blame_function(mention)))
            cloth_refuse(mention->cloth, file_not_compiled);
    }
    return mentions->len > 0;
}
