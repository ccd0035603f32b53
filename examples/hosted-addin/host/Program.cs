// Stands in for the host application. It loads the add-in that its manifest names, and answers one
// request on each line. Usage: StandInHost YEAR
using System.Globalization;
using System.Reflection;
using System.Runtime.Versioning;
using System.Text.Json.Nodes;
using System.Xml.Linq;

var folder = Path.Combine(Environment.GetEnvironmentVariable("HOST_HOME")!, args[0]);
// Like the real one, it does not run twice.
using var running = File.Open(
    Path.Combine(folder, "running"), FileMode.Create, FileAccess.Write, FileShare.None);

var parameters = JsonNode.Parse(File.ReadAllText(Path.Combine(folder, "parameters.json")))!;
var tool = (string)parameters["tool"]!;
var entry = XDocument.Load(Path.Combine(folder, "addins.xml"))
    .Descendants("AddIn").Single(each => (string?)each.Attribute("Name") == tool);
var path = Path.Combine(folder, (string)entry.Attribute("Assembly")!);

// A real host would stop here, and ask its user about a path that it has not seen.
var trusted = Path.Combine(folder, "trusted.txt");
if (!File.Exists(trusted) || !File.ReadLines(trusted).Contains(path))
{
    File.AppendAllLines(trusted, [path]);
}

var addin = Assembly.LoadFrom(path);
while (Console.ReadLine()?.Split(' ') is [var request, .. var words])
{
    Console.WriteLine(request switch
    {
        "framework" => addin.GetCustomAttribute<TargetFrameworkAttribute>()?.FrameworkName,
        "parameter" => parameters[words[0]]?.ToString(),
        "ribbon" => XDocument.Load(addin.GetManifestResourceStream($"{tool}.ribbon.xml")!)
            .Descendants("Button").Single().Attribute("Text")?.Value,
        _ => Run(request, words),
    });
}

object? Run(string command, string[] numbers) =>
    addin.GetExportedTypes().Select(type => type.GetMethod(command)).OfType<MethodInfo>().Single()
        .Invoke(null, [.. numbers.Select(each => int.Parse(each, CultureInfo.InvariantCulture))]);
