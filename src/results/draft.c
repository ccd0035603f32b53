#include "results/draft.h"

#include "results/format.h"
#include "results/location.h"

#include <math.h>

enum {
    LINES_AS_MESSAGE = 12,
    LONGEST_TRAITS = 16 << 10,
};

void draft_init(Draft *draft, Report *report)
{
    *draft = (Draft){.report = report, .name = g_string_new(NULL), .traits = g_string_new(NULL)};
}

void draft_clear(Draft *draft)
{
    if (draft->report == NULL)
        return;
    excerpt_clear(&draft->message);
    excerpt_clear(&draft->detail);
    excerpt_clear(&draft->output);
    g_string_free(draft->name, TRUE);
    g_string_free(draft->traits, TRUE);
    draft->report = NULL;
}

static void forget_text(Draft *draft)
{
    excerpt_reset(&draft->message);
    excerpt_reset(&draft->detail);
    excerpt_reset(&draft->output);
}

static const char *share(Draft *draft, const char **last, const char *text)
{
    if (!text_is_set(text))
        return NULL;
    if (!text_is(*last, text))
        *last = report_shared_text(draft->report, text);
    return *last;
}

void draft_begin(Draft *draft, const char *fixture, const char *separator, const char *name)
{
    forget_text(draft);
    draft->open = TRUE;
    draft->test = (TestCase){.fixture = share(draft, &draft->last_fixture, fixture)};
    if (draft->traits->len > 0)
        g_string_truncate(draft->traits, 0);
    if (!text_is_set(name)) {
        g_string_assign(draft->name, text_is_set(fixture) ? fixture : "(unnamed)");
        return;
    }
    gboolean prefixed = separator != NULL && text_is_set(fixture);
    g_string_set_size(draft->name,
                      strlen(name) + (prefixed ? strlen(fixture) + strlen(separator) : 0));
    char *end = draft->name->str;
    if (prefixed)
        end = g_stpcpy(g_stpcpy(end, fixture), separator);
    g_stpcpy(end, name);
}

void draft_set_file(Draft *draft, const char *file)
{
    draft->test.file = share(draft, &draft->last_file, file);
}

void traits_append(GString *traits, const char *name, const char *value)
{
    if (name == NULL || value == NULL || traits->len + strlen(value) > LONGEST_TRAITS)
        return;
    if (traits->len > 0)
        g_string_append_c(traits, '\n');
    gsize start = traits->len;
    g_string_append(g_string_append_c(g_string_append(traits, name), '='), value);
    g_strdelimit(traits->str + start, "\r\n", ' ');
}

void draft_add_trait(Draft *draft, const char *name, const char *value)
{
    traits_append(draft->traits, name, value);
}

const char *name_without_fixture(const char *name, const char *fixture)
{
    static const char *const separators[] = {".", "::", " > ", " - ", " "};
    const char *rest = text_is_set(fixture) ? text_after(name, fixture) : NULL;
    for (gsize i = 0; rest != NULL && i < G_N_ELEMENTS(separators); i++) {
        const char *short_name = text_after(rest, separators[i]);
        if (text_is_set(short_name))
            return short_name;
    }
    return name;
}

void name_append_displayed(GString *out, const char *method, const char *displayed)
{
    const char *rest = text_is_set(method) ? text_after(displayed, method) : "";
    if (rest != NULL && !g_ascii_isalnum(*rest))
        g_string_append(out, displayed);
    else
        g_string_append_printf(out, "%s (%s)", method, displayed);
}

static gsize length_of_first_lines(const char *text)
{
    gsize length = 0;
    for (guint i = 0; i < LINES_AS_MESSAGE && text[length] != '\0'; i++)
        length += 1 + strcspn(text + length + 1, "\n");
    return length;
}

void draft_explain(Draft *draft, TestCase *test)
{
    g_autofree char *message = excerpt_text(&draft->message, EXCERPT_MESSAGE_BYTES);
    gboolean failed = test->status == CASE_FAILED || test->flaky;
    gboolean has_trace = !excerpt_is_empty(&draft->detail);
    if (message == NULL && has_trace) {
        g_autofree char *trace = excerpt_text(&draft->detail, EXCERPT_MESSAGE_BYTES);
        if (trace != NULL)
            message = g_strndup(trace, length_of_first_lines(trace));
    }
    if (has_trace && !excerpt_is_empty(&draft->output))
        excerpt_add_line(&draft->detail, "");
    excerpt_absorb(&draft->detail, &draft->output);
    g_autofree char *detail = excerpt_text(&draft->detail, EXCERPT_DETAIL_BYTES);

    test->message = report_text(draft->report, message);
    test->detail = g_strcmp0(detail, message) != 0 ? report_text(draft->report, detail) : NULL;
    if (failed)
        location_find(draft->report, test);
    forget_text(draft);
}

TestCase *draft_commit(Draft *draft)
{
    TestCase *test = report_add_case(draft->report, draft->name->str, draft->test.status);
    draft->test.name = test->name;
    *test = draft->test;
    test->short_name = name_without_fixture(test->name, test->fixture);
    test->flaky &= test->status == CASE_PASSED;
    test->expected_failure &= test->status == CASE_SKIPPED;
    if (!(test->seconds >= 0 && test->seconds <= (float)G_MAXINT32))
        test->seconds = 0;
    if (draft->traits->len > 0)
        test->traits = report_shared_text(draft->report, draft->traits->str);
    if (test->status != CASE_PASSED || test->flaky)
        draft_explain(draft, test);
    else
        forget_text(draft);
    draft->open = FALSE;
    return test;
}

char *draft_take_error(Draft *draft, const char *heading)
{
    g_autofree char *message = excerpt_text(&draft->message, EXCERPT_MESSAGE_BYTES);
    excerpt_absorb(&draft->detail, &draft->output);
    g_autofree char *detail = excerpt_text(&draft->detail, EXCERPT_DETAIL_BYTES);
    GString *text = g_string_new(heading);
    g_strdelimit(text->str, "\r\n", ' ');
    if (message != NULL)
        g_string_append_printf(text, ": %s", message + strspn(message, " \t"));
    if (detail != NULL)
        g_string_append_printf(text, "\n%s", detail);
    forget_text(draft);
    draft->open = FALSE;
    return g_string_free(text, FALSE);
}

void draft_commit_error(Draft *draft, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *heading = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *text = draft_take_error(draft, heading);
    report_add_error(draft->report, "%s", text);
}

float seconds_from_text(const char *text)
{
    if (text == NULL)
        return 0;
    /* Of the marks in "1,234.5" or "1.234,5" the last is the decimal one. */
    double minutes = 0;
    double digits = 0;
    double scale = 0;
    for (;; text++) {
        if (g_ascii_isdigit(*text)) {
            digits = digits * 10 + (*text - '0');
            scale *= 10;
        } else if (*text == '.' || *text == ',') {
            scale = 1;
        } else if (*text == ':') {
            minutes = minutes * 60 + digits;
            digits = scale = 0;
        } else if (*text != ' ') {
            break;
        }
    }
    double seconds = minutes * 60 + (scale > 0 ? digits / scale : digits);
    if (*text == 'e' || *text == 'E')
        seconds *= pow(10, g_ascii_strtod(text + 1, NULL));
    return seconds <= G_MAXINT32 ? (float)seconds : 0;
}

guint32 count_from_text(const char *text)
{
    if (text == NULL || !g_ascii_isdigit(*text))
        return 0;
    guint64 count = 0;
    for (; g_ascii_isdigit(*text); text++)
        count = MIN(count * 10 + (guint64)(*text - '0'), (guint64)G_MAXINT32);
    return (guint32)count;
}
