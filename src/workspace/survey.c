#include "workspace/survey.h"

#include "os/disk.h"
#include "workspace/paths.h"

#include <string.h>

static void area_free(gpointer data)
{
    Area *area = data;
    g_free(area->path);
    entry_clear(&area->root);
    g_free(area);
}

Survey *survey_new_empty(Bounds *bounds, SurveyPurpose purpose)
{
    Survey *survey = g_new0(Survey, 1);
    survey->bounds = bounds;
    survey->purpose = purpose;
    survey->areas = g_ptr_array_new_with_free_func(area_free);
    survey->repositories = g_ptr_array_new_with_free_func((GDestroyNotify)repository_free);
    return survey;
}

void survey_free(Survey *survey)
{
    if (survey == NULL)
        return;
    bounds_free(survey->bounds);
    g_ptr_array_unref(survey->areas);
    g_ptr_array_unref(survey->repositories);
    g_clear_pointer(&survey->stored, g_bytes_unref);
    g_free(survey);
}

Area *survey_find_area(const Survey *survey, const char *path)
{
    for (guint i = 0; i < survey->areas->len; i++) {
        Area *area = survey->areas->pdata[i];
        if (strcmp(area->path, path) == 0)
            return area;
    }
    return NULL;
}

Area *survey_add_area(Survey *survey, const char *path, GitFolderRole roles)
{
    Area *area = survey_find_area(survey, path);
    if (area == NULL) {
        area = g_new0(Area, 1);
        area->path = g_strdup(path);
        area->root.name = "";
        g_ptr_array_add(survey->areas, area);
    }
    area->roles |= roles;
    return area;
}

const Repository *survey_repository_of(const Survey *survey, const char *path)
{
    for (guint i = survey->repositories->len; i-- > 0;) {
        const Repository *repository = survey->repositories->pdata[i];
        if (path_below(repository->top, path) != NULL && strcmp(repository->top, path) != 0)
            return repository;
    }
    return NULL;
}

const Entry *survey_find(const Survey *survey, const char *path)
{
    const Area *tree = survey_tree(survey);
    return entry_below(&tree->root, path_seen_from(tree->path, path));
}

gboolean survey_is_skipped(const Survey *survey, const char *path)
{
    const Entry *entry = survey_find(survey, path);
    return (entry != NULL && entry->flags & ENTRY_MARKED) ||
           patterns_cover(&survey->bounds->exempt, path);
}

gboolean survey_exempts_by_name(const Entry *entry)
{
    return entry_is_folder(entry) &&
           (strcmp(entry->name, ".git") == 0 || strcmp(entry->name, ".proctor") == 0);
}

gboolean survey_exempts(const Survey *survey, const Entry *entry, const char *path)
{
    const Bounds *bounds = survey->bounds;
    if (survey_exempts_by_name(entry) || os_file_is_own_output(&entry->info) ||
        patterns_match(&bounds->exempt, path))
        return TRUE;
    return patterns_count(&bounds->only) > 0 && !patterns_cover(&bounds->only, path) &&
           !(entry_is_folder(entry) && patterns_reach(&bounds->only, path));
}
