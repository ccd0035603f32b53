/* escape.h: makes users' text stay text wherever proctor writes it. Input may hold any bytes; what
 * is appended is valid UTF-8. */
#ifndef BASE_ESCAPE_H
#define BASE_ESCAPE_H

#include <glib.h>

void escape_xml(GString *out, const char *text);            /* For attributes and content alike. */
void escape_json(GString *out, const char *text);           /* Without the quotes around it. */
void escape_markdown(GString *out, const char *text);       /* On one line, also in a table. */
void escape_markdown_block(GString *out, const char *text); /* As a fenced block. */
/* Drops escape sequences, and shows other control characters, line ends included, as symbols. */
void escape_terminal(GString *out, const char *text);
/* As a terminal would show it: the same, but line ends and tabs stay. `text` may hold NULs. */
void escape_screen(GString *out, const char *text, gsize length);
/* One shell word, quoted only if it needs to be. */
void escape_shell(GString *out, const char *text);
/* `argv` as a person would type it. */
char *escape_command(const char *const *argv);
/* A short name, safe on every system. Different texts give different names, letter case aside. */
char *escape_file_name(const char *text);

#endif
