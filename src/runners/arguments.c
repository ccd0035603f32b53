#include "runners/arguments.h"

#include <string.h>

static const char *find_listed(const char *names, const char *name, gsize length)
{
    for (; *names != '\0'; names += strspn(names, "? ")) {
        gsize listed = strcspn(names, "? ");
        if (listed == length && length > 0 && memcmp(names, name, length) == 0)
            return names;
        names += listed;
    }
    return NULL;
}

Argument arguments_begin(char *const *words, const char *valued)
{
    return (Argument){.words = words, .valued = valued};
}

gboolean arguments_next(Argument *argument)
{
    if (argument->words == NULL || argument->words[argument->count] == NULL)
        return FALSE;
    argument->words += argument->count;
    const char *word = argument->words[0];
    gsize length = word[0] == '-' ? strcspn(word, "=") : 0;
    argument->count = 1;
    argument->name_length = length;
    argument->value = length == 0 ? word : word[length] == '=' ? word + length + 1 : NULL;

    const char *listed = find_listed(argument->valued, word, length);
    if (listed != NULL) {
        const char *next = argument->words[1];
        if (argument->value == NULL && next != NULL && (listed[length] != '?' || next[0] != '-'))
            argument->value = argument->words[argument->count++];
    } else if (length > 2 && find_listed(argument->valued, word, 2) != NULL) {
        argument->name_length = 2;
        argument->value = word + 2;
    }
    return TRUE;
}

gboolean argument_is(const Argument *argument, const char *names)
{
    return find_listed(names, argument->words[0], argument->name_length) != NULL;
}

void argument_add_to(const Argument *argument, Step *step)
{
    for (guint i = 0; i < argument->count; i++)
        step_add(step, argument->words[i], NULL);
}

gboolean arguments_have(char *const *words, const char *valued, const char *names)
{
    for (Argument argument = arguments_begin(words, valued); arguments_next(&argument);) {
        if (argument_is(&argument, names))
            return TRUE;
    }
    return FALSE;
}

const char *arguments_value(char *const *words, const char *valued, const char *names)
{
    const char *value = NULL;
    for (Argument argument = arguments_begin(words, valued); arguments_next(&argument);) {
        if (argument_is(&argument, names))
            value = argument.value;
    }
    return value;
}

void arguments_add_except(char *const *words, const char *valued, const char *names, Step *step)
{
    for (Argument argument = arguments_begin(words, valued); arguments_next(&argument);) {
        if (!argument_is(&argument, names))
            argument_add_to(&argument, step);
    }
}

gboolean arguments_name_program(const char *word, const char *name)
{
    g_autofree char *base = g_path_get_basename(word);
    if (!g_str_has_prefix(base, name))
        return FALSE;
    const char *rest = base + strlen(name);
    return *rest == '\0' || g_ascii_strcasecmp(rest, ".exe") == 0;
}

gboolean arguments_adopt(char *const *argv, guint program_count, guint first_arg, Suite *suite)
{
    suite->program = g_new0(char *, program_count + 1);
    for (guint i = 0; i < program_count; i++)
        suite->program[i] = g_strdup(argv[i]);
    suite->args = g_strdupv((char **)argv + first_arg);
    return TRUE;
}
