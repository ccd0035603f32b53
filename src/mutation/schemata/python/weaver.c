/* Python's row, and how its hosts start. */
#include "embedded/mutation/schemata/python/proctor_mutants.py.h"
#include "mutation/schemata/python/python.h"

const Weaver weaver_python = {
    .languages = (const char *const[]){"python", NULL},
    .runtime = (const RuntimeFile[]){{"proctor_mutants.py", embedded_proctor_mutants_py}, {NULL}},
    .weave = python_weave,
};
