/* job.h: the processes in a Job Object. Private to os/. */
#ifndef OS_WINDOWS_JOB_H
#define OS_WINDOWS_JOB_H

#include "os/scope.h"
#include "os/windows/system.h"

enum {
    KILLED_STATUS = 1,
};

/* A build server. */
typedef struct {
    char *program;
    char *argument; /* May be NULL. */
} Server;

typedef struct Job {
    HANDLE handle;
    DWORD leader; /* The command itself, which is never spared; 0 once it is over. */
    Server *spared;
    size_t spared_count;
    struct Job *next;
} Job;

/* Its processes die with this one. Returns 0, or an errno value; job_close() is due either way, and
 * `job` must stay where it is until then. */
int job_open(Job *job, const OsCommand *command);
/* What is in it now lives on after job_close(). */
void job_let_go(const Job *job);
/* Lets the build servers live on. Accepts a job that is all zeros. */
void job_close(Job *job);

typedef void (*JobVisitor)(HANDLE process, const char *name, void *data);
/* Visits the live processes but the build servers and their descendants, and counts them. `visit`
 * may be NULL. */
int job_visit(const Job *job, JobVisitor visit, void *data);

void job_kill(const Job *job);
void job_suspend(const Job *job, bool suspended);
int64_t job_cpu_us(const Job *job);

/* Whether the process is in any open job. Any thread. */
bool jobs_hold(HANDLE process);
/* Visits each open job, and gives the CPU time of those that were closed. Any thread. */
int64_t jobs_visit(void (*visit)(const Job *job, void *data), void *data);

#endif
