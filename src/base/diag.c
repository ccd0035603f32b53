#include "base/diag.h"

#include "base/nearest.h"

enum {
    MOST_CHOICES_LISTED = 12
};

typedef struct {
    char *place;
    char *next_step;
} DiagPrivate;

static void diag_private_init(DiagPrivate *extra)
{
    *extra = (DiagPrivate){0};
}

static void diag_private_copy(const DiagPrivate *from, DiagPrivate *to)
{
    to->place = g_strdup(from->place);
    to->next_step = g_strdup(from->next_step);
}

static void diag_private_clear(DiagPrivate *extra)
{
    g_free(extra->place);
    g_free(extra->next_step);
}

GQuark diag_quark(void);
G_DEFINE_EXTENDED_ERROR(Diag, diag)

/* An error from GLib is turned into one of ours, so that it can take a place and a next step. */
static DiagPrivate *extras_of(GError **error)
{
    if (error == NULL || *error == NULL)
        return NULL;
    if ((*error)->domain != diag_quark()) {
        g_autoptr(GError) foreign = *error;
        *error = g_error_new_literal(diag_quark(), 0, foreign->message);
    }
    return diag_get_private(*error);
}

gboolean diag_set(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(diag_quark(), 0, format, arguments));
    va_end(arguments);
    return FALSE;
}

gboolean diag_set_errno(GError **error, int code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    const char *reason = g_strerror(code);
    return diag_set(error, "%s: %c%s", cause, g_ascii_tolower(reason[0]), reason + 1);
}

G_GNUC_PRINTF(2, 0) static void replace_text(char **text, const char *format, va_list arguments)
{
    char *fresh = g_strdup_vprintf(format, arguments);
    g_free(*text);
    *text = fresh;
}

gboolean diag_at(GError **error, const char *format, ...)
{
    DiagPrivate *extra = extras_of(error);
    va_list arguments;
    va_start(arguments, format);
    if (extra != NULL)
        replace_text(&extra->place, format, arguments);
    va_end(arguments);
    return FALSE;
}

gboolean diag_next(GError **error, const char *format, ...)
{
    DiagPrivate *extra = extras_of(error);
    va_list arguments;
    va_start(arguments, format);
    if (extra != NULL)
        replace_text(&extra->next_step, format, arguments);
    va_end(arguments);
    return FALSE;
}

gboolean diag_suggest(GError **error, const char *word, const char *const *known)
{
    const char *near = nearest_word(word, known);
    if (near != NULL)
        return diag_next(error, "did you mean '%s'?", near);
    if (known[0] == NULL)
        return FALSE;
    g_autoptr(GString) choices = g_string_new(known[0]);
    gsize i = 1;
    for (; known[i] != NULL && i < MOST_CHOICES_LISTED; i++)
        g_string_append_printf(choices, ", %s", known[i]);
    return diag_next(error, "use one of: %s%s", choices->str, known[i] != NULL ? ", ..." : "");
}

const char *diag_place(const GError *error)
{
    return error->domain == diag_quark() ? diag_get_private(error)->place : NULL;
}

const char *diag_next_step(const GError *error)
{
    return error->domain == diag_quark() ? diag_get_private(error)->next_step : NULL;
}
