/// <summary>The runtime calls this before the test program's <c>Main</c>, which never comes. So the
/// tests have their usual entry assembly, base folder, runtime settings and native libraries.</summary>
internal static class StartupHook
{
    public static void Initialize()
    {
        Proctor.Host.Serve();
        Proctor.Host.Leave();
    }
}
