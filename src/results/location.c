#include "results/location.h"

#include "results/format.h"

enum {
    LONGEST_FRAME = 1024,
    SHORTEST_TELLING_NAME = 3,
};

typedef struct {
    char file[LONGEST_FRAME];
    guint32 line;
} Frame;

/* Listing them keeps "example.com:80" from reading as a place. */
static gboolean is_source_extension(const char *text, gsize length)
{
    static const char known[] =
        " bash bats c cc cjs clj cpp cs cts cxx dart erl ex exs feature fs "
        "go groovy h hh hpp hs java jl js jsx kt lua m mjs ml mm mts php "
        "pl pm ps1 py R razor rb rs scala sh sql swift t ts tsx vb vue zig ";
    char word[12] = " ";
    if (length == 0 || length > sizeof word - 3)
        return FALSE;
    memcpy(word + 1, text, length);
    word[length + 1] = ' ';
    return strstr(known, word) != NULL;
}

/* Reads ":12", "(12)", ":line 12" in any language, "\", line 12" and Dart's " 12:3". */
static guint32 line_number_after(const char *text, gboolean *dotnet_style)
{
    const char *digits = text_after(text + strspn(text, "\"',"), " line ");
    *dotnet_style = FALSE;
    if (digits == NULL && (text[0] == ':' || text[0] == '(')) {
        digits = text + 1;
        if (text[0] == ':' && !g_ascii_isdigit(*digits) && *digits != ' ') {
            digits += strcspn(digits, " :");
            *dotnet_style = *digits == ' ';
        }
        digits += *digits == ' ';
    } else if (digits == NULL && text[0] == ' ' &&
               text[1 + strspn(text + 1, "0123456789")] == ':') {
        digits = text + 1;
    }
    if (digits == NULL || !g_ascii_isdigit(*digits))
        return 0;
    guint64 number = g_ascii_strtoull(digits, NULL, 10);
    return number <= G_MAXINT32 ? (guint32)number : 0;
}

static const char *path_start(const char *line, const char *extension, gboolean dotnet_style)
{
    /* .NET writes "at Method() in PATH", and the path may hold spaces. */
    const char *call_end = dotnet_style ? g_strrstr_len(line, extension - line, ") in ") : NULL;
    if (call_end != NULL)
        return call_end + strlen(") in ");
    const char *start = extension;
    while (start > line && strchr(" \t(\"'[<=", start[-1]) == NULL)
        start--;
    const char *in_url = text_after(start, "file://");
    return in_url != NULL ? in_url : start;
}

static gboolean read_frame(const char *line, Frame *frame)
{
    for (const char *dot = strchr(line, '.'); dot != NULL; dot = strchr(dot + 1, '.')) {
        const char *end = dot + 1;
        while (g_ascii_isalnum(*end))
            end++;
        gboolean dotnet_style = FALSE;
        frame->line = line_number_after(end, &dotnet_style);
        if (frame->line == 0 || !is_source_extension(dot + 1, (gsize)(end - dot - 1)))
            continue;
        const char *start = path_start(line, dot, dotnet_style);
        g_strlcpy(frame->file, start, (gsize)(end - start) + 1);
        return TRUE;
    }
    return FALSE;
}

static gboolean is_in_library(const char *line)
{
    static const char *const marks[] = {
        "node_modules",
        "(internal/",
        "site-packages",
        "dist-packages",
        "/usr/lib",
        "/usr/include",
        "package:",
        "/rustc/",
        "/.cargo/",
        "src/testing/",
        "src/runtime/",
        "/vendor/",
        "org.junit.",
        "junit.framework",
        "org.testng.",
        "org.assertj.",
        "org.hamcrest",
        "org.mockito.",
        "java.base/",
        "at java.",
        "at sun.",
        "at Xunit.",
        "at NUnit.Framework.",
        "org.scalatest.",
    };
    for (gsize i = 0; i < G_N_ELEMENTS(marks); i++) {
        if (strstr(line, marks[i]) != NULL)
            return TRUE;
    }
    return FALSE;
}

static const char *base_name(const char *path)
{
    const char *base = path + strlen(path);
    while (base > path && base[-1] != '/' && base[-1] != '\\')
        base--;
    return base;
}

typedef struct {
    const char *known_file;
    char method[128]; /* Empty if it is too short to tell a frame by. */
    Frame best;
} Search;

/* TRUE once no later frame can be better. */
static gboolean consider(Search *search, const char *line)
{
    Frame frame;
    if (!read_frame(line, &frame))
        return FALSE;
    gboolean certain = search->known_file != NULL
                           ? strcmp(base_name(frame.file), base_name(search->known_file)) == 0
                           : search->method[0] != '\0' && strstr(line, search->method) != NULL;
    if (certain || (search->known_file == NULL && search->best.line == 0 && !is_in_library(line)))
        search->best = frame;
    return certain;
}

static gboolean search_text(Search *search, const char *text)
{
    while (text_is_set(text)) {
        gsize length = strcspn(text, "\n");
        char line[LONGEST_FRAME];
        if (length < sizeof line) {
            memcpy(line, text, length);
            line[length] = '\0';
            if (consider(search, line))
                return TRUE;
        }
        text += length + (text[length] != '\0');
    }
    return FALSE;
}

void location_find(Report *report, TestCase *test)
{
    Search search = {.known_file = test->file};
    const char *name = test->short_name != NULL ? test->short_name : test->name;
    gsize length = strcspn(name, "([ ");
    if (length >= SHORTEST_TELLING_NAME && length + 3 <= sizeof search.method) {
        search.method[0] = '.';
        memcpy(search.method + 1, name, length);
        search.method[length + 1] = '(';
    }
    if (!search_text(&search, test->message))
        search_text(&search, test->detail);
    if (search.best.line == 0)
        return;
    if (test->file == NULL)
        test->file = report_shared_text(report, search.best.file);
    test->line = search.best.line;
}
