/* names.h: the one name that a .NET case has in every mode, and the filters that select by it.
 *
 * A name is Namespace.Class.Method, then the arguments of a data row. NUnit's own names are such;
 * MSTest and xUnit keep the arguments in a display name, which a filter has to test separately. */
#ifndef RUNNERS_DOTNET_NAMES_H
#define RUNNERS_DOTNET_NAMES_H

#include "model/filter.h"
#include "runners/dotnet/module.h"

/* Adds a case with its name, fixture and short name. `qualified` is what the adapter calls its
 * FullyQualifiedName; `display` may be NULL. */
TestCase *dotnet_add_case(Report *report, DotnetFramework framework, const char *qualified,
                          const char *display, CaseStatus status);
char *dotnet_case_name(DotnetFramework framework, const char *qualified, const char *display);

/* Whether the adapter has a property for each condition. Accepts NULL. */
gboolean dotnet_filter_translates(const Filter *filter, DotnetFramework framework);
/* The filter in the adapter's words. One for an unknown adapter is unchanged. */
char *dotnet_filter_text(const Filter *filter, DotnetFramework framework);
/* Selects those cases, and if there are very many, perhaps other rows of the same methods. */
char *dotnet_names_text(const GPtrArray *names, DotnetFramework framework);
/* The same for NUnit, in its own selection language. */
char *dotnet_names_where(const GPtrArray *names);
/* A condition holds if it does for either view of the case, and a negated one if it does for both.
 */
gboolean dotnet_filter_matches(const Filter *filter, const TestCase *test, const TestCase *alias);
/* The name without the arguments of a row. */
char *dotnet_method_of(const char *name);
/* Both filters at once. Either may be NULL. */
char *dotnet_filter_texts_joined(const char *left, const char *right);

#endif
