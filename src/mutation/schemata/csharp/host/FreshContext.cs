using System;
using System.Collections.Generic;
using System.IO;
using System.Reflection;
using System.Runtime.Loader;

namespace Proctor;

/// <summary>New copies of the project's assemblies and of its packages, with new static state.
/// It is not collectible: that would forbid the proxies of mocking libraries, and compile slower.
/// </summary>
internal sealed class FreshContext : AssemblyLoadContext
{
    private static readonly Dictionary<string, string> Paths = FindPaths();

    protected override Assembly? Load(AssemblyName assemblyName) =>
        Paths.TryGetValue(assemblyName.Name ?? "", out string? path) ? LoadFromAssemblyPath(path) : null;

    private static Dictionary<string, string> FindPaths()
    {
        Dictionary<string, string> paths = new(StringComparer.OrdinalIgnoreCase);
        string known = (string?)AppContext.GetData("TRUSTED_PLATFORM_ASSEMBLIES") ?? "";
        string runtime = Path.GetDirectoryName(typeof(object).Assembly.Location)!;
        foreach (string path in known.Split(Path.PathSeparator))
        {
            string name = Path.GetFileNameWithoutExtension(path);
            // The runtime's own code also uses a package that replaces one of its assemblies.
            if (!Driver.Owns(name) && !File.Exists(Path.Combine(runtime, name + ".dll")))
            {
                paths[name] = path;
            }
        }
        return paths;
    }
}
