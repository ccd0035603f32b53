using System.Runtime.Loader;

// Draws checks only in a warm host, so that its kills show that one served.
internal static class Warmth
{
    public static (int, int) IfHosted((int, int) drawn) =>
        AssemblyLoadContext.GetLoadContext(typeof(Warmth).Assembly).GetType().Name == "FreshContext" ? drawn : (1, -2);
}
