/* page_frame.h: an HTML report that stands alone: page/page.html around scripts and their data. */
#ifndef REPORT_PAGE_FRAME_H
#define REPORT_PAGE_FRAME_H

#include "base/out_file.h"

typedef struct {
    const char *headline; /* The title, and all that shows without scripts. */
    const char *style;    /* NULL, or what follows page.css. */
    /* Ends in NULL. They become one module with dom.js, choices.js and shell.js, so top-level names
     * must differ, and each comes after those whose constants it needs at its start. */
    const char *const *scripts;
    /* Writes one JSON document with page_pass_data(). */
    void (*put_data)(OutFile *file, gconstpointer subject);
    gconstpointer subject;
    gboolean loads_scripts; /* From files beside it. */
} PageParts;

void page_write(OutFile *file, const PageParts *parts);
/* Moves the JSON that has gathered in `data` into the page. */
void page_pass_data(OutFile *file, GString *data);

#endif
