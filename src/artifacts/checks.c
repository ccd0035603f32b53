#include "artifacts/checks.h"

#include "artifacts/framework.h"
#include "artifacts/names.h"
#include "base/diag.h"
#include "base/glob.h"
#include "base/nearest.h"
#include "os/file.h"
#include "tree/find.h"
#include "tree/path.h"

#include <errno.h>

enum {
    MOST_LISTED_NAMES = 5000,
};

#define FORMAT(name) (1U << BINARY_##name)
#define ANY_PE (FORMAT(PE) | FORMAT(MODULE) | FORMAT(ASSEMBLY))

/* What a file must be. */
typedef struct {
    const char *claim; /* Names the case. */
    const char *noun;
    guint formats; /* 0: it is not read. */
} Expectation;

static const Expectation any_file = {"exists"};
static const Expectation any_binary = {"is a valid binary", "a binary", ANY_PE | FORMAT(ELF)};
static const Expectation pe_binary = {"is a valid binary", "a .NET assembly or a DLL", ANY_PE};
static const Expectation assembly = {"is a valid assembly", "a .NET assembly", FORMAT(ASSEMBLY)};
static const Expectation native = {"is a valid native binary", "a native program or library",
                                   FORMAT(PE) | FORMAT(ELF)};

static const char *const format_nouns[] = {
    [BINARY_ELF] = "an ELF program or library",
    [BINARY_PE] = "a native Windows program or library",
    [BINARY_MODULE] = "a .NET module with no manifest",
    [BINARY_ASSEMBLY] = "a .NET assembly",
};

typedef struct {
    Report *report;
    const char *name;
    const Binary *binary;
    const char *why_not; /* NULL, or why no check can be made. */
} Subject;

static const Expectation *expectation_of(const Artifact *artifact, const char *name)
{
    g_autofree char *file = g_ascii_strdown(path_name(name), -1);
    if (artifact->kind == ARTIFACT_ASSEMBLY || artifact_needs_metadata(artifact))
        return &assembly;
    if (artifact->kind != ARTIFACT_UNSAID)
        return artifact->kind == ARTIFACT_NATIVE ? &native : &any_file;
    if (g_str_has_suffix(file, ".dll"))
        return &pe_binary;
    if (artifact->forbid_references != NULL ||
        glob_match("*.{exe,so,so.[0-9],so.[0-9]*[0-9]}", file))
        return &any_binary;
    return &any_file;
}

/* NULL if there is nothing to look into: the case has then failed, unless the file need only exist.
 */
static TestCase *add_check(const Subject *subject, const char *claim, const char *object)
{
    Report *report = subject->report;
    g_autofree char *short_name = g_strjoin(" ", claim, object, NULL);
    g_autofree char *name = g_strconcat(subject->name, ": ", short_name, NULL);
    TestCase *check =
        report_add_case(report, name, subject->why_not != NULL ? CASE_FAILED : CASE_PASSED);
    check->fixture = report_shared_text(report, subject->name);
    check->short_name = report_text(report, short_name);
    check->message = report_shared_text(report, subject->why_not);
    check->traits = report_shared_text(report, "Category=Artifact");
    check->artifact_check = TRUE;
    return subject->why_not == NULL && subject->binary != NULL ? check : NULL;
}

G_GNUC_PRINTF(3, 4)
static void fail(const Subject *subject, TestCase *check, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    check->status = CASE_FAILED;
    check->message = report_text(subject->report, message);
}

static void check_framework(const Subject *subject, const char *wanted)
{
    TestCase *check = add_check(subject, "targets", wanted);
    if (check == NULL)
        return;
    if (subject->binary->framework == NULL) {
        fail(subject, check, "it names no target framework: it has no TargetFrameworkAttribute");
        return;
    }
    g_autofree char *moniker = framework_moniker(wanted, NULL);
    g_autofree char *actual =
        framework_moniker(subject->binary->framework, subject->binary->platform);
    if (!framework_matches(moniker, actual))
        fail(subject, check, "it targets %s, not %s", actual, wanted);
}

/* The sorted names (borrowed) in the lists from `first` to `last` that the pattern matches. */
static GPtrArray *find(const Subject *subject, NameList first, NameList last, const char *pattern)
{
    GPtrArray *found = g_ptr_array_new();
    for (NameList list = first; list <= last; list++)
        names_find(subject->binary, list, pattern, found);
    tree_sort_paths(found);
    return found;
}

static const char *list_names(const Subject *subject, const char *heading, const GPtrArray *names)
{
    g_autoptr(GString) text = g_string_new(heading);
    for (guint i = 0; i < MIN(names->len, MOST_LISTED_NAMES); i++)
        g_string_append_printf(text, "\n  %s", (const char *)names->pdata[i]);
    if (names->len > MOST_LISTED_NAMES)
        g_string_append_printf(text, "\nand %u more", names->len - MOST_LISTED_NAMES);
    return report_shared_text(subject->report, text->str);
}

static void check_not_referenced(const Subject *subject, const char *pattern)
{
    TestCase *check = add_check(subject, "does not reference", pattern);
    if (check == NULL)
        return;
    g_autoptr(GPtrArray) found = find(subject, NAMES_ASSEMBLIES, NAMES_LIBRARIES, pattern);
    if (found->len == 1) {
        fail(subject, check, "it references %s", (const char *)found->pdata[0]);
    } else if (found->len > 1) {
        fail(subject, check, "it has %u references that match", found->len);
        check->detail = list_names(subject, "references:", found);
    }
}

static void check_present(const Subject *subject, const char *what, NameList first, NameList last,
                          const char *pattern)
{
    g_autofree char *claim = g_strconcat("has ", what, NULL);
    TestCase *check = add_check(subject, claim, pattern);
    if (check == NULL)
        return;
    g_autoptr(GPtrArray) found = find(subject, first, last, pattern);
    if (found->len > 0)
        return;
    g_autoptr(GPtrArray) all = find(subject, first, last, NULL);
    if (all->len == 0) {
        fail(subject, check, "it has no %ss at all", what);
        return;
    }
    g_autofree char *heading = g_strconcat(what, "s:", NULL);
    check->detail = list_names(subject, heading, all);
    g_ptr_array_add(all, NULL);
    const char *nearest = nearest_word(pattern, (const char *const *)all->pdata);
    fail(subject, check, "it has no %s %s%s%s", what, pattern,
         nearest != NULL ? "; the nearest is " : "", nearest != NULL ? nearest : "");
}

void artifact_check_binary(const Artifact *artifact, const Binary *binary, const char *why_not,
                           const char *name, Report *report)
{
    const Expectation *expected = expectation_of(artifact, name);
    g_autofree char *mismatch = NULL;
    if (binary != NULL && (expected->formats & 1U << binary->format) == 0 && expected->formats != 0)
        why_not = mismatch =
            g_strdup_printf("the file is %s, not %s", format_nouns[binary->format], expected->noun);
    Subject subject = {report, name, binary, why_not};
    add_check(&subject, expected->claim, NULL);
    if (artifact->framework != NULL)
        check_framework(&subject, artifact->framework);
    for (char **each = artifact->forbid_references; each != NULL && *each != NULL; each++)
        check_not_referenced(&subject, *each);
    for (char **each = artifact->namespaces; each != NULL && *each != NULL; each++)
        check_present(&subject, "namespace", NAMES_NAMESPACES, NAMES_NAMESPACES, *each);
    for (char **each = artifact->resources; each != NULL && *each != NULL; each++)
        check_present(&subject, "resource", NAMES_RESOURCES, NAMES_PACKED, *each);
}

static gboolean is_file(const char *path, GError **error)
{
    OsFileInfo info;
    int code = os_file_info(path, true, &info);
    if (code == ENOENT || code == ENOTDIR)
        return diag_set(error, "the file does not exist");
    if (code != 0)
        return diag_set_errno(error, code, "the file cannot be read");
    return info.kind == OS_FILE_REGULAR ||
           diag_set(error, "it is %s, not a file",
                    info.kind == OS_FILE_FOLDER ? "a folder" : "a pipe, a socket or a device");
}

void artifact_check_file(const Artifact *artifact, const char *path, const char *name,
                         Report *report)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Binary) binary = NULL;
    if (is_file(path, &error) && expectation_of(artifact, name)->formats != 0) {
        g_autoptr(Image) image = image_open(path, &error);
        binary = image != NULL ? binary_read(image, &error) : NULL;
    }
    artifact_check_binary(artifact, binary, error != NULL ? error->message : NULL, name, report);
}
