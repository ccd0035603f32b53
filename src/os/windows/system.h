/* system.h: text and errors between proctor and Windows. Private to os/. Results that are pointers
 * are the caller's to free(). */
#ifndef OS_WINDOWS_SYSTEM_H
#define OS_WINDOWS_SYSTEM_H

#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <windows.h>

enum {
    LONGEST_PATH = 32768,
    SHARE_ALL = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
};

/* Ends the program if `memory` is NULL. */
void *allocated(void *memory);

/* Starts as all zeros. Once anything was added, `bytes` ends in NUL. */
typedef struct {
    char *bytes;
    size_t length;
} Text;

void text_add_bytes(Text *text, const char *bytes, size_t length);
void text_add(Text *text, const char *more);
/* Joins the texts up to NULL. */
char *joined(const char *first, ...) __attribute__((sentinel));

/* From UTF-8. Two NULs follow. */
wchar_t *wide_bytes(const char *bytes, size_t length);
wchar_t *wide_text(const char *text);
/* With backslashes, which some programs and calls insist on. */
wchar_t *wide_path(const char *path);
/* To UTF-8. A negative `length` means up to the NUL. */
char *narrow_text(const wchar_t *wide, int length);

bool has_drive(const char *path);

int errno_of_last_error(void);
/* 0 if a call has `succeeded`, and else the errno value for its failure. */
int code_of(bool succeeded);
/* Accepts NULL and INVALID_HANDLE_VALUE. */
void close_if_open(HANDLE handle);

#endif
