"""Builds the packages from programs that are built already. It publishes nothing."""

import argparse
import shutil
import tempfile
from pathlib import Path

import archives
import debian
import dotnet_tool
import npm_package
from contents import gather

parser = argparse.ArgumentParser(prog="tools/package", description=__doc__)
parser.add_argument("build", type=Path, help="CMake's folder for Linux")
parser.add_argument("windows", type=Path, help="proctor.exe")
parser.add_argument("out", type=Path, help="where the packages go")
arguments = parser.parse_args()

with tempfile.TemporaryDirectory(prefix="proctor-package-") as scratch:
    contents = gather(arguments.build, arguments.windows, Path(scratch))
    arguments.out.mkdir(parents=True, exist_ok=True)
    writers = (archives.write, debian.write, dotnet_tool.write, npm_package.write)
    for write in writers:
        for package in write(contents):
            print(shutil.move(package, arguments.out / package.name))
