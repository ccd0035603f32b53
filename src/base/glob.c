/* A pattern becomes a small automaton, and every way through it is followed at once. Nothing is
 * ever tried twice, so no pattern can take exponential time. */
#include "base/glob.h"

#include "os/path.h"

#include <string.h>

#define SPECIAL "*?[]{},\\"

enum {
    DEEPEST_BRACES = 32
};

typedef enum {
    OP_CHARACTER,
    OP_IN_NAME, /* Any character but a slash. */
    OP_ANY,
    OP_CLASS,
    OP_FORK, /* To the next instruction, and to `target`. */
    OP_JUMP,
    OP_MATCH,
} Operation;

typedef struct {
    Operation operation;
    guint operand; /* A character, a target, or where in the pattern a class begins. */
} Instruction;

struct Glob {
    char *pattern;
    Instruction *program;
    guint length;
};

/* A byte that is not UTF-8 stands for itself, above every real character. */
static gunichar take_character(const char **text)
{
    guchar first = (guchar) * *text;
    gunichar character = first < 0x80 ? first : g_utf8_get_char_validated(*text, -1);
    if (character >= (gunichar)-2) {
        (*text)++;
        return 0x110000U + first;
    }
    *text = g_utf8_next_char(*text);
    return character;
}

static gunichar take_literal(const char **pattern)
{
    if (**pattern == '\\' && (*pattern)[1] != '\0')
        (*pattern)++;
    return take_character(pattern);
}

static const char *class_members(const char *open)
{
    return open + 1 + (open[1] == '!' || open[1] == '^');
}

/* The bracket that closes the class, or NULL. */
static const char *class_end(const char *open)
{
    const char *at = class_members(open);
    do {
        if (*at == '\0' || *at == '/')
            return NULL;
        take_literal(&at);
    } while (*at != ']');
    return at;
}

static gboolean class_contains(const char *open, gunichar character)
{
    const char *at = class_members(open);
    gboolean negated = at != open + 1;
    do {
        gunichar low = take_literal(&at);
        gunichar high = low;
        if (*at == '-' && at[1] != ']') {
            at++;
            high = take_literal(&at);
        }
        if (low <= character && character <= high)
            return !negated;
    } while (*at != ']');
    return negated;
}

/* The comma or brace that ends the alternative which starts at `at`, or NULL. */
static const char *alternative_end(const char *at)
{
    for (guint depth = 0; *at != '\0';) {
        if (depth == 0 && (*at == ',' || *at == '}'))
            return at;
        depth += (*at == '{') - (*at == '}');
        take_literal(&at);
    }
    return NULL;
}

static gboolean opens_choice(const char *at)
{
    const char *end = *at == '{' ? alternative_end(at + 1) : NULL;
    if (end == NULL || *end != ',')
        return FALSE;
    while (end != NULL && *end == ',')
        end = alternative_end(end + 1);
    return end != NULL;
}

static guint emit(Glob *glob, Operation operation, guint operand)
{
    glob->program[glob->length] = (Instruction){operation, operand};
    return glob->length++;
}

static void land_here(Glob *glob, guint jump)
{
    glob->program[jump].operand = glob->length;
}

static const char *compile_stars(Glob *glob, const char *at)
{
    gsize stars = strspn(at, "*");
    gboolean starts_name = at == glob->pattern || strchr("/{,", at[-1]) != NULL;
    gboolean whole_folders = stars > 1 && starts_name && at[stars] == '/';
    guint skip = whole_folders ? emit(glob, OP_FORK, 0) : 0;
    guint loop = emit(glob, OP_FORK, 0);
    emit(glob, stars > 1 ? OP_ANY : OP_IN_NAME, 0);
    emit(glob, OP_JUMP, loop);
    land_here(glob, loop);
    if (!whole_folders)
        return at + stars;
    emit(glob, OP_CHARACTER, '/');
    land_here(glob, skip);
    return at + stars + 1;
}

static void compile(Glob *glob, const char *at, const char *end, guint depth);

static const char *compile_choice(Glob *glob, const char *at, guint depth)
{
    guint exit = 0;
    for (gboolean first = TRUE; *at != '}'; first = FALSE) {
        const char *end = alternative_end(at + 1);
        guint fork = *end == ',' ? emit(glob, OP_FORK, 0) : 0;
        compile(glob, at + 1, end, depth + 1);
        /* Each alternative leaves by way of the next one's exit. */
        if (!first)
            land_here(glob, exit);
        if (*end == ',') {
            exit = emit(glob, OP_JUMP, 0);
            land_here(glob, fork);
        }
        at = end;
    }
    return at + 1;
}

static void compile(Glob *glob, const char *at, const char *end, guint depth)
{
    while (at < end) {
        const char *close = *at == '[' ? class_end(at) : NULL;
        if (*at == '*') {
            at = compile_stars(glob, at);
        } else if (*at == '?') {
            emit(glob, OP_IN_NAME, 0);
            at++;
        } else if (close != NULL && close < end) {
            emit(glob, OP_CLASS, (guint)(at - glob->pattern));
            at = close + 1;
        } else if (depth < DEEPEST_BRACES && opens_choice(at)) {
            at = compile_choice(glob, at, depth);
        } else {
            emit(glob, OP_CHARACTER, take_literal(&at));
        }
    }
}

Glob *glob_new(const char *pattern)
{
    gsize length = strlen(pattern);
    Glob *glob = g_new0(Glob, 1);
    glob->pattern = g_strdup(pattern);
    glob->program = g_new(Instruction, 3 * length + 1); /* A lone star is the costliest. */
    compile(glob, glob->pattern, glob->pattern + length, 0);
    emit(glob, OP_MATCH, 0);
    return glob;
}

void glob_free(Glob *glob)
{
    if (glob == NULL)
        return;
    g_free(glob->pattern);
    g_free(glob->program);
    g_free(glob);
}

typedef struct {
    const Glob *glob;
    guint *memory;
    guint *states, *next_states;
    guint count;
    guint *entered_at; /* For each instruction, the last `step` that reached it. */
    guint step;
} Matcher;

static void matcher_enter(Matcher *matcher, guint state)
{
    if (matcher->entered_at[state] == matcher->step)
        return;
    matcher->entered_at[state] = matcher->step;
    matcher->states[matcher->count++] = state;
}

static void matcher_follow_jumps(Matcher *matcher)
{
    for (guint i = 0; i < matcher->count; i++) {
        const Instruction *instruction = &matcher->glob->program[matcher->states[i]];
        if (instruction->operation == OP_FORK)
            matcher_enter(matcher, matcher->states[i] + 1);
        if (instruction->operation == OP_FORK || instruction->operation == OP_JUMP)
            matcher_enter(matcher, instruction->operand);
    }
}

static gboolean consumes(const Glob *glob, const Instruction *instruction, gunichar character)
{
    switch (instruction->operation) {
    case OP_CHARACTER:
        return character == instruction->operand;
    case OP_IN_NAME:
        return character != '/';
    case OP_CLASS:
        return character != '/' && class_contains(glob->pattern + instruction->operand, character);
    default:
        return instruction->operation == OP_ANY;
    }
}

/* Whether it has reached a double star that ends the pattern, which takes whatever follows. */
static gboolean matcher_is_settled(const Matcher *matcher)
{
    const Glob *glob = matcher->glob;
    guint last_star = glob->length - 3; /* Before its jump, and the match. */
    return glob->length > 3 && glob->program[last_star].operation == OP_ANY &&
           matcher->entered_at[last_star] == matcher->step;
}

static void matcher_feed(Matcher *matcher, const char *text)
{
    while (*text != '\0' && matcher->count > 0 && !matcher_is_settled(matcher)) {
        gunichar character = take_character(&text);
        guint *before = matcher->states;
        guint count = matcher->count;
        matcher->states = matcher->next_states;
        matcher->next_states = before;
        matcher->count = 0;
        matcher->step++;
        for (guint i = 0; i < count; i++) {
            if (consumes(matcher->glob, &matcher->glob->program[before[i]], character))
                matcher_enter(matcher, before[i] + 1);
        }
        matcher_follow_jumps(matcher);
    }
}

static Matcher matcher_run(const Glob *glob, const char *text)
{
    gsize length = glob->length;
    guint *memory = g_new0(guint, 3 * length);
    Matcher matcher = {glob, memory, memory, memory + length, 0, memory + 2 * length, 1};
    matcher_enter(&matcher, 0);
    matcher_follow_jumps(&matcher);
    matcher_feed(&matcher, text);
    return matcher;
}

static gboolean matcher_accepts(const Matcher *matcher)
{
    return matcher->entered_at[matcher->glob->length - 1] == matcher->step;
}

/* Most paths differ from a pattern's plain beginning or end, which is quick to see. */
static gboolean plain_ends_agree(const char *pattern, const char *path)
{
    if (strncmp(pattern, path, strcspn(pattern, SPECIAL)) != 0)
        return FALSE;
    const char *tail = pattern + strlen(pattern);
    while (tail > pattern && strchr(SPECIAL "/", tail[-1]) == NULL)
        tail--;
    return g_str_has_suffix(path, tail);
}

gboolean glob_accepts(const Glob *glob, const char *path)
{
    if (!plain_ends_agree(glob->pattern, path))
        return FALSE;
    Matcher matcher = matcher_run(glob, path);
    gboolean accepted = matcher_accepts(&matcher);
    g_free(matcher.memory);
    return accepted;
}

gboolean glob_reaches(const Glob *glob, const char *folder)
{
    Matcher matcher = matcher_run(glob, folder);
    matcher_feed(&matcher, "/");
    g_free(matcher.memory);
    return matcher.count > 0;
}

gboolean glob_match(const char *pattern, const char *path)
{
    if (!plain_ends_agree(pattern, path))
        return FALSE;
    g_autoptr(Glob) glob = glob_new(pattern);
    return glob_accepts(glob, path);
}

gboolean glob_match_any(char *const *patterns, const char *path)
{
    for (; patterns != NULL && *patterns != NULL; patterns++) {
        if (glob_match(*patterns, path))
            return TRUE;
    }
    return FALSE;
}

gboolean glob_has_wildcard(const char *pattern)
{
    for (const char *at = pattern; *at != '\0'; take_literal(&at)) {
        if (*at == '*' || *at == '?' || (*at == '[' && class_end(at) != NULL) || opens_choice(at))
            return TRUE;
    }
    return FALSE;
}

void glob_append_escaped(GString *pattern, const char *text)
{
    for (; *text != '\0'; text++) {
        /* There, a backslash before a wildcard is taken for a folder's end. */
        if ((*text == '*' || *text == '?') && os_is_windows()) {
            g_string_append_printf(pattern, "[%c]", *text);
            continue;
        }
        if (strchr(SPECIAL, *text) != NULL)
            g_string_append_c(pattern, '\\');
        g_string_append_c(pattern, *text);
    }
}

char *glob_escape(const char *text)
{
    GString *pattern = g_string_new(NULL);
    glob_append_escaped(pattern, text);
    return g_string_free(pattern, FALSE);
}

char *glob_unescape(const char *pattern)
{
    GString *text = g_string_new(NULL);
    for (; *pattern != '\0'; pattern++) {
        if (*pattern == '\\' && pattern[1] != '\0')
            pattern++;
        g_string_append_c(text, *pattern);
    }
    return g_string_free(text, FALSE);
}
