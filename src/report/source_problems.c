#include "report/source_problems.h"

#include "source/discover.h"

void source_problems_put_json(JsonWriter *json, const GArray *problems)
{
    json_open_array(json, "problems");
    for (guint i = 0; i < problems->len; i++) {
        const SourceProblem *problem = &g_array_index(problems, SourceProblem, i);
        json_open_object(json, NULL);
        json_put_text(json, "file", problem->file);
        json_put_int(json, "line", problem->line);
        json_put_text(json, "message", problem->message);
        json_close(json);
    }
    json_close(json);
}
