#include "mutation/schemata/weaver.h"

#include "mutation/schemata/native/native.h"

extern const Weaver weaver_csharp;
extern const Weaver weaver_python;
extern const Weaver weaver_script;

static const Weaver *const weavers[] = {
    &weaver_csharp, &weaver_native, &weaver_python, &weaver_script, NULL,
};

const Weaver *weaver_for(const char *language)
{
    for (const Weaver *const *weaver = weavers; *weaver != NULL; weaver++) {
        if (g_strv_contains((*weaver)->languages, language))
            return *weaver;
    }
    return NULL;
}
