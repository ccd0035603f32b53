"""The `dotnet tool` packages: one for each system, and one that points at them.

.NET 10 starts such a tool directly, so no runtime stands between the caller and proctor.
"""

from collections.abc import Iterator, Mapping
from pathlib import Path

from archives import write_zip
from contents import MAKERS, SUMMARY, Contents

MANIFEST = """\
<?xml version="1.0" encoding="utf-8"?>
<package xmlns="http://schemas.microsoft.com/packaging/2012/06/nuspec.xsd">
  <metadata>
    <id>{name}</id>
    <version>{version}</version>
    <authors>{makers}</authors>
    <description>{summary}</description>
    <license type="expression">MIT</license>
    <readme>README.md</readme>
    <packageTypes><packageType name="{kind}" /></packageTypes>
  </metadata>
</package>
"""


def settings(command: str, rest: str = "") -> str:
    commands = f'<Commands><Command Name="proctor" {command}/></Commands>'
    return f'<DotNetCliTool Version="2">{commands}{rest}</DotNetCliTool>\n'


def package(contents: Contents, name: str, kind: str, files: Mapping[str, Path | str]) -> Path:
    manifest = MANIFEST.format(
        name=name, version=contents.version, makers=MAKERS, summary=SUMMARY, kind=kind
    )
    path = contents.scratch / f"{name}.{contents.version}.nupkg"
    return write_zip(path, {f"{name}.nuspec": manifest, **contents.papers, **files})


def write(contents: Contents) -> Iterator[Path]:
    programs = {
        f"linux-{contents.processor}": contents.program,
        "win-x64": contents.windows_program,
    }
    pointers = ""
    for system, program in programs.items():
        folder = f"tools/any/{system}"
        command = settings(f'EntryPoint="{program.name}" Runner="executable"')
        files: dict[str, Path | str] = {
            f"{folder}/{program.name}": program,
            f"{folder}/DotnetToolSettings.xml": command,
        }
        yield package(contents, f"proctor.{system}", "DotnetToolRidPackage", files)
        pointers += (
            f'<RuntimeIdentifierPackage RuntimeIdentifier="{system}" Id="proctor.{system}"/>'
        )
    choice = settings("", f"<RuntimeIdentifierPackages>{pointers}</RuntimeIdentifierPackages>")
    yield package(
        contents, "proctor", "DotnetTool", {"tools/any/any/DotnetToolSettings.xml": choice}
    )
