#include "mutation/schemata/csharp/csharp.h"

#include "embedded/mutation/schemata/csharp/host/Driver.cs.h"
#include "embedded/mutation/schemata/csharp/host/FreshContext.cs.h"
#include "embedded/mutation/schemata/csharp/host/Host.cs.h"
#include "embedded/mutation/schemata/csharp/host/MSTestDriver.cs.h"
#include "embedded/mutation/schemata/csharp/host/NUnitDriver.cs.h"
#include "embedded/mutation/schemata/csharp/host/Order.cs.h"
#include "embedded/mutation/schemata/csharp/host/ProcessState.cs.h"
#include "embedded/mutation/schemata/csharp/host/StartupHook.cs.h"
#include "embedded/mutation/schemata/csharp/host/Xunit2Driver.cs.h"
#include "embedded/mutation/schemata/csharp/host/Xunit3Driver.cs.h"

static const RuntimeFile host_sources[] = {
    {"Driver.cs", embedded_Driver_cs},
    {"FreshContext.cs", embedded_FreshContext_cs},
    {"Host.cs", embedded_Host_cs},
    {"MSTestDriver.cs", embedded_MSTestDriver_cs},
    {"NUnitDriver.cs", embedded_NUnitDriver_cs},
    {"Order.cs", embedded_Order_cs},
    {"ProcessState.cs", embedded_ProcessState_cs},
    {"StartupHook.cs", embedded_StartupHook_cs},
    {"Xunit2Driver.cs", embedded_Xunit2Driver_cs},
    {"Xunit3Driver.cs", embedded_Xunit3Driver_cs},
    {NULL},
};

const Weaver weaver_csharp = {
    .languages = (const char *const[]){"csharp", NULL},
    .runtime = host_sources,
    .moves_lines = TRUE,
    .weave = csharp_weave,
    .host = csharp_host,
};
