#include "coverage/locate.h"

#include "coverage/names.h"
#include "coverage/relocate.h"

#include <string.h>

enum {
    SAMPLE_SIZE = 64,
};

typedef struct {
    Project *project;
    const Reading *reading;
    char *near;       /* Where the tool ran or else the report is, from the root; "" if outside. */
    GPtrArray *bases; /* Folders from the root that relative names may be in, likeliest first. */
} Locator;

static void add_base(Locator *locator, char *base)
{
    if (base != NULL && name_is_inner(base) &&
        !g_ptr_array_find_with_equal_func(locator->bases, base, g_str_equal, NULL))
        g_ptr_array_add(locator->bases, base);
    else
        g_free(base);
}

static void add_bases_in(Locator *locator, const char *folder)
{
    GPtrArray *sources = locator->reading->sources;
    for (guint i = 0; i < sources->len; i++) {
        if (!name_is_absolute(sources->pdata[i]))
            add_base(locator, name_join(folder, sources->pdata[i]));
    }
    add_base(locator, g_strdup(folder));
}

static guint count_found(const Locator *locator, const char *base)
{
    GPtrArray *files = locator->reading->files;
    guint found = 0;
    for (guint i = 0; i < files->len; i += files->len / SAMPLE_SIZE + 1) {
        const char *name = ((const ReadFile *)files->pdata[i])->file->path;
        g_autofree char *path = name_join(base, name);
        found += !name_is_absolute(path) && project_has(locator->project, path);
    }
    return found;
}

/* The folders that the report declares come first. Of the others only one can be where its tool
 * ran: the one that has the most of its files. */
static void choose_bases(Locator *locator, gboolean near_is_certain)
{
    GPtrArray *sources = locator->reading->sources;
    gboolean is_from_elsewhere = FALSE;
    for (guint i = 0; i < sources->len; i++) {
        char *base = project_folder(locator->project, sources->pdata[i]);
        is_from_elsewhere |= base == NULL && name_is_absolute(sources->pdata[i]);
        add_base(locator, base);
    }
    guint declared = locator->bases->len;
    if (is_from_elsewhere || (declared > 0 && declared == sources->len))
        return;
    g_autofree char *folder = g_strdup(locator->near);
    while (TRUE) {
        add_bases_in(locator, folder);
        char *slash = strrchr(folder, '/');
        if (*folder == '\0')
            break;
        *(slash != NULL ? slash : folder) = '\0';
    }
    guint best = declared, most = 0;
    for (guint i = declared; i < locator->bases->len; i++) {
        guint found = count_found(locator, locator->bases->pdata[i]);
        best = found > most ? i : best;
        most = MAX(most, found);
    }
    if (most == 0 && !near_is_certain && sources->len == 0)
        best = locator->bases->len - 1;
    if (best < locator->bases->len)
        g_ptr_array_insert(locator->bases, (gint)declared,
                           g_ptr_array_steal_index(locator->bases, best));
    if (sources->len <= 1)
        g_ptr_array_set_size(locator->bases, (gint)MIN(locator->bases->len, declared + 1));
}

/* The path of a name that needs no guessing, whether or not the file exists; or NULL. */
static char *place(const Locator *locator, const char *name)
{
    if (name_is_absolute(name))
        return g_strdup(project_path(locator->project, name));
    if (locator->reading->names == NAMES_ARE_IMPORTS) {
        char *path = project_go_path(locator->project, name);
        if (path != NULL)
            return path;
    }
    GPtrArray *sources = locator->reading->sources;
    for (guint i = 0; i < locator->bases->len + sources->len; i++) {
        gboolean is_base = i < locator->bases->len;
        g_autofree char *joined = name_join(
            is_base ? locator->bases->pdata[i] : sources->pdata[i - locator->bases->len], name);
        /* A source may be above the root: coverlet's is often "/". */
        const char *path = is_base ? joined : project_path(locator->project, joined);
        if (path != NULL && project_has(locator->project, path))
            return g_strdup(path);
    }
    return NULL;
}

static void rename_file(CoverageFile *file, char *path)
{
    g_free(file->path);
    file->path = path;
}

/* The best name for a file that is nowhere to be found. */
static char *name_unplaced(const Locator *locator, const ReadFile *read)
{
    const Reading *reading = locator->reading;
    const char *name = read->file->path;
    if (read->module != NULL) {
        g_autofree char *joined = g_strconcat(read->module, "/", name, NULL);
        return name_tidy(joined);
    }
    if (reading->sources->len == 1) {
        g_autofree char *joined = name_join(reading->sources->pdata[0], name);
        const char *path = project_path(locator->project, joined);
        return g_strdup(path != NULL ? path : joined);
    }
    gboolean has_base = reading->names == NAMES_ARE_PATHS && reading->sources->len == 0;
    return name_join(has_base ? locator->bases->pdata[0] : "", name);
}

static char *find_near(const Project *project, const CoverageInput *input)
{
    g_autofree char *report = g_canonicalize_filename(input->path, NULL);
    g_autofree char *beside = g_path_get_dirname(report);
    g_autofree char *folder = name_tidy(input->folder != NULL ? input->folder : beside);
    char *near = project_folder(project, folder);
    return near != NULL ? near : g_strdup("");
}

void locate_files(Project *project, const CoverageInput *input, Reading *reading)
{
    for (guint i = 0; i < reading->sources->len; i++) {
        g_autofree char *source = reading->sources->pdata[i];
        reading->sources->pdata[i] = name_tidy(source);
    }
    for (guint i = 0; i < reading->files->len; i++) {
        CoverageFile *file = ((ReadFile *)reading->files->pdata[i])->file;
        rename_file(file, name_tidy(file->path));
    }
    g_autofree char *near = find_near(project, input);
    g_autoptr(GPtrArray) bases = g_ptr_array_new_with_free_func(g_free);
    Locator locator = {project, reading, near, bases};
    choose_bases(&locator, input->folder != NULL);

    g_autoptr(GPtrArray) strays = g_ptr_array_new();
    for (guint i = 0; i < reading->files->len; i++) {
        ReadFile *read = reading->files->pdata[i];
        char *path = place(&locator, read->file->path);
        read->file->in_project = path != NULL;
        read->file->found = path != NULL && project_has(project, path);
        if (path != NULL)
            rename_file(read->file, path);
        else
            g_ptr_array_add(strays, read);
    }
    if (strays->len > 0)
        relocate_files(project, reading, strays, near);
    for (guint i = 0; i < strays->len; i++) {
        ReadFile *read = strays->pdata[i];
        if (read->file->in_project)
            continue;
        rename_file(read->file, name_unplaced(&locator, read));
        read->file->in_project = name_is_inner(read->file->path);
        read->file->found = read->file->in_project && project_has(project, read->file->path);
    }
}
