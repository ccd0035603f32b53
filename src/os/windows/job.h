/* job.h: the processes in a Job Object. Private to os/. */
#ifndef OS_WINDOWS_JOB_H
#define OS_WINDOWS_JOB_H

#include "os/scope.h"

#include <windows.h>

/* A build server, in UTF-16. */
typedef struct {
    wchar_t *program;
    wchar_t *argument; /* May be NULL. */
} Server;

typedef struct {
    HANDLE handle;
    DWORD leader; /* The command itself, which is never spared; 0 once it is over. */
    Server *spared;
    size_t spared_count;
} Job;

/* Its processes die with this one. Returns 0, or an errno value; job_close() is due either way. */
int job_open(Job *job, const OsCommand *command);
/* Lets the build servers live on. Accepts a job that is all zeros. */
void job_close(Job *job);

typedef void (*JobVisitor)(HANDLE process, const char *name, void *data);
/* Visits the live processes but the build servers and their descendants, and counts them. `visit`
 * may be NULL. */
int job_visit(const Job *job, JobVisitor visit, void *data);

void job_kill(const Job *job);
void job_suspend(const Job *job, bool suspended);
void job_measure(const Job *job, OsExit *exit);

#endif
