#include "cli/command.h"

#include "base/diag.h"
#include "cli/completion.h"
#include "cli/manual.h"
#include "config/schema.h"
#include "embedded/cli/shells/proctor.bash.h"
#include "embedded/cli/shells/proctor.fish.h"
#include "embedded/cli/shells/proctor.ps1.h"
#include "embedded/cli/shells/proctor.zsh.h"

#include <string.h>

static const struct {
    const char *name;
    const char *text;
    void (*write)(GString *out);
} products[] = {
    {"bash", embedded_proctor_bash}, {"zsh", embedded_proctor_zsh},
    {"fish", embedded_proctor_fish}, {"powershell", embedded_proctor_ps1},
    {"man", .write = manual_write},  {"schema", .write = schema_write},
};

static gboolean generate(GString *out, char *const *words, GError **error)
{
    const char *asked = words[0] != NULL && words[1] == NULL ? words[0] : "";
    const char *known[G_N_ELEMENTS(products) + 1] = {NULL};
    for (gsize i = 0; i < G_N_ELEMENTS(products); i++) {
        known[i] = products[i].name;
        if (g_ascii_strcasecmp(asked, products[i].name) != 0)
            continue;
        if (products[i].write != NULL)
            products[i].write(out);
        else
            g_string_append(out, products[i].text);
        return TRUE;
    }
    if (*asked != '\0')
        diag_set(error, "cannot generate '%s'", asked);
    else
        diag_set(error, "generate takes one thing to make");
    return diag_suggest(error, asked, known);
}

static int run(const Invocation *invocation, GError **error)
{
    g_autoptr(GString) out = g_string_new(NULL);
    /* What the completion scripts ask at each press of Tab. */
    if (g_strcmp0(invocation->words[0], "candidates") == 0)
        completion_write(out, invocation->words + 1);
    else if (!generate(out, invocation->words, error))
        return EXIT_BAD_INPUT;
    return cli_print(out, error) ? EXIT_PASSED : EXIT_UNTRUSTED;
}

const CliCommand command_generate = {
    .name = "generate",
    .usage = "bash|zsh|fish|powershell|man|schema",
    .summary = "Print a shell's completions, the man page, or the schema of proctor.yaml",
    .recovers_itself = TRUE,
    .run = run,
};
