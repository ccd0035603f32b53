#include "os/machine.h"

#include "os/windows/calls.h"
#include "os/windows/handle.h"

#include <malloc.h>

LONG NTAPI RtlGetVersion(OSVERSIONINFOW *version);

void os_machine_describe(OsMachine *machine)
{
    OSVERSIONINFOW version = {.dwOSVersionInfoSize = sizeof version};
    RtlGetVersion(&version);
    SYSTEM_INFO system;
    GetNativeSystemInfo(&system);
    bool is_arm = system.wProcessorArchitecture == PROCESSOR_ARCHITECTURE_ARM64;
    (void)snprintf(machine->system, sizeof machine->system, "Windows");
    (void)snprintf(machine->release, sizeof machine->release, "%lu.%lu.%lu", version.dwMajorVersion,
                   version.dwMinorVersion, version.dwBuildNumber);
    (void)snprintf(machine->architecture, sizeof machine->architecture, "%s",
                   is_arm ? "aarch64" : "x86_64");
}

void os_machine_processor(char *model, size_t size)
{
    if (RegGetValueA(HKEY_LOCAL_MACHINE, "HARDWARE\\DESCRIPTION\\System\\CentralProcessor\\0",
                     "ProcessorNameString", RRF_RT_REG_SZ, NULL, model,
                     &(DWORD){(DWORD)size}) != ERROR_SUCCESS)
        model[0] = '\0';
    for (size_t length = strlen(model); length > 0 && model[length - 1] == ' '; length--)
        model[length - 1] = '\0';
}

int64_t os_memory_available(void)
{
    MEMORYSTATUSEX memory = {.dwLength = sizeof memory};
    return GlobalMemoryStatusEx(&memory)
               ? (int64_t)min(memory.ullAvailPhys, memory.ullAvailPageFile)
               : INT64_MAX;
}

size_t os_memory_block_size(void *block)
{
    return block != NULL ? _msize(block) : 0;
}

int64_t windows_now_us(void)
{
    FILETIME now;
    GetSystemTimePreciseAsFileTime(&now);
    return nanoseconds_of((int64_t)now.dwHighDateTime << 32 | now.dwLowDateTime) / 1000;
}
