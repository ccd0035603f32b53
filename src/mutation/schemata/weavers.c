#include "mutation/schemata/weaver.h"

static const Weaver *const weavers[] = {
    NULL,
};

const Weaver *weaver_for(const char *language)
{
    for (const Weaver *const *weaver = weavers; *weaver != NULL; weaver++) {
        if (g_strv_contains((*weaver)->languages, language))
            return *weaver;
    }
    return NULL;
}
