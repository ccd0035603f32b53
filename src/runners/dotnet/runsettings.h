/* runsettings.h: the user's runsettings with proctor's own values laid over them. */
#ifndef RUNNERS_DOTNET_RUNSETTINGS_H
#define RUNNERS_DOTNET_RUNSETTINGS_H

#include "base/xml.h"

/* A NULL `path` gives empty settings. */
XmlNode *runsettings_read(const char *path, GError **error);
/* NULL when it is not set. */
const char *runsettings_get(const XmlNode *settings, const char *section, const char *name);
void runsettings_set(XmlNode *settings, const char *section, const char *name, const char *value);
/* `element` is a whole DataCollector. */
void runsettings_add_collector(XmlNode *settings, const char *element);
/* Whether they ask for something that the test host does not do by itself, such as a collector. */
gboolean runsettings_need_console(const XmlNode *settings);
char *runsettings_format(const XmlNode *settings);

#endif
