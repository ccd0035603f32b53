// The peer of bench/artifacts.py, on System.Reflection.Metadata.
//   facts LIST   one line of JSON for each file that LIST names
//   check LIST   the checks on each line: PATH, FRAMEWORK, BANNED, NAMESPACE, RESOURCE, parted by tabs
using System.Collections;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Reflection.PortableExecutable;
using System.Resources;
using System.Text.Json;

var passed = 0;
foreach (var line in File.ReadLines(args[1]))
{
    var words = line.Split('\t');
    var facts = Facts.Read(words[0]);
    if (args[0] == "facts")
    {
        Print(facts);
    }
    else if (facts is not null)
    {
        passed += 1 + (facts.Framework == words[1] ? 1 : 0)
            + (facts.References.Contains(words[2]) ? 0 : 1)
            + (facts.Namespaces.Contains(words[3]) ? 1 : 0)
            + (facts.Resources.Contains(words[4]) ? 1 : 0);
    }
}
Console.Error.WriteLine($"{passed} passed");

// Apart, so that checking does not load the JSON library.
static void Print(Facts? facts) => Console.WriteLine(JsonSerializer.Serialize(facts));

internal sealed class Facts
{
    public string? Framework { get; private set; }
    public string? Platform { get; private set; }
    public HashSet<string> References { get; } = [];
    public HashSet<string> Namespaces { get; } = [];
    public HashSet<string> Resources { get; } = [];
    public bool IsPureIL { get; private set; }

    /// <summary>Null for a file that is no assembly.</summary>
    public static Facts? Read(string path)
    {
        using var file = new PEReader(File.OpenRead(path));
        if (!file.HasMetadata || file.GetMetadataReader() is not { IsAssembly: true } metadata)
        {
            return null;
        }
        var facts = new Facts { IsPureIL = file.PEHeaders.CorHeader!.Flags.HasFlag(CorFlags.ILOnly) };
        facts.ReadTarget(metadata);
        foreach (var each in metadata.AssemblyReferences)
        {
            facts.References.Add(metadata.GetString(metadata.GetAssemblyReference(each).Name));
        }
        var modules = metadata.GetTableRowCount(TableIndex.ModuleRef);
        for (var row = 1; row <= modules; row++)
        {
            var handle = MetadataTokens.ModuleReferenceHandle(row);
            facts.References.Add(metadata.GetString(metadata.GetModuleReference(handle).Name));
        }
        foreach (var each in metadata.TypeDefinitions)
        {
            facts.Namespaces.Add(metadata.GetString(metadata.GetTypeDefinition(each).Namespace));
        }
        facts.ReadResources(file, metadata);
        return facts;
    }

    private void ReadTarget(MetadataReader metadata)
    {
        foreach (var each in metadata.GetAssemblyDefinition().GetCustomAttributes())
        {
            var attribute = metadata.GetCustomAttribute(each);
            var name = metadata.GetString(TypeName(metadata, attribute.Constructor));
            if (name is "TargetFrameworkAttribute" or "TargetPlatformAttribute")
            {
                var value = metadata.GetBlobReader(attribute.Value);
                value.ReadUInt16();
                var text = value.ReadSerializedString();
                (Framework, Platform) =
                    name == "TargetFrameworkAttribute" ? (text, Platform) : (Framework, text);
            }
        }
    }

    private static StringHandle TypeName(MetadataReader metadata, EntityHandle constructor)
    {
        var type = constructor.Kind == HandleKind.MethodDefinition
            ? metadata.GetMethodDefinition((MethodDefinitionHandle)constructor).GetDeclaringType()
            : metadata.GetMemberReference((MemberReferenceHandle)constructor).Parent;
        return type.Kind switch
        {
            HandleKind.TypeDefinition => metadata.GetTypeDefinition((TypeDefinitionHandle)type).Name,
            HandleKind.TypeReference => metadata.GetTypeReference((TypeReferenceHandle)type).Name,
            _ => default,
        };
    }

    private void ReadResources(PEReader file, MetadataReader metadata)
    {
        foreach (var each in metadata.ManifestResources)
        {
            var resource = metadata.GetManifestResource(each);
            var name = metadata.GetString(resource.Name);
            if (resource.Implementation.IsNil && Resources.Add(name)
                && name.EndsWith(".g.resources", StringComparison.Ordinal))
            {
                var start = file.PEHeaders.CorHeader!.ResourcesDirectory.RelativeVirtualAddress;
                var bytes = file.GetSectionData(start + (int)resource.Offset).GetReader();
                using var packed = new ResourceReader(new MemoryStream(bytes.ReadBytes(bytes.ReadInt32())));
                for (IDictionaryEnumerator entry = packed.GetEnumerator(); entry.MoveNext();)
                {
                    Resources.Add((string)entry.Key);
                }
            }
        }
    }
}
