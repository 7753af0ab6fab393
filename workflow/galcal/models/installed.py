"""The installed Python packages and shared libraries that a model loads."""

import json
import os
import re
import shutil
import subprocess
from collections.abc import Collection, Iterable
from functools import cache
from pathlib import Path

from galcal.models.command_line import search_path

SYSTEM = ("/usr/bin/", "/bin/", "/usr/sbin/", "/usr/lib", "/lib", "/etc/", "/dev/", "/proc/")
"""What is here belongs to the machine, and differs harmlessly between a cluster's nodes."""
MOST_FOLLOWED = 200
"""The imports of a package with more files are not followed: it is a library such as NumPy."""
_FIND_PACKAGES = f"""
import importlib.util, itertools, json, pathlib, re, sys
found, names = {{}}, sys.stdin.read().split()
seen = {{*sys.stdlib_module_names, "__main__", "galcal"}}
for name in names:
    spec = name not in seen and importlib.util.find_spec(name)
    seen.add(name)
    if place := spec and next(iter(spec.submodule_search_locations or ()), spec.origin):
        found[name], path = place, pathlib.Path(place)
        files = [path] if path.is_file() else path.rglob("*.py")
        files = list(itertools.islice(files, {MOST_FOLLOWED} + 1))
        for file in files if len(files) <= {MOST_FOLLOWED} else ():
            imports = re.findall(rb"(?m)^ *(?:from|import) +(\\w+)", file.read_bytes())
            names += map(bytes.decode, imports)
print(json.dumps(found))
"""


def python_packages(pythons: Iterable[str], names: Collection[str]) -> dict[str, Path]:
    """Where each of these Pythons finds the packages with these names, and what those import."""
    found: dict[str, Path] = {}
    for python in sorted({*filter(None, (shutil.which(p, path=search_path()) for p in pythons))}):
        answer = subprocess.run(
            [python, "-c", _FIND_PACKAGES],
            input=" ".join(filter(str.isidentifier, names)),
            capture_output=True,
            text=True,
            cwd="/proc",  # Nothing can be imported from here.
        )
        places = json.loads(answer.stdout.splitlines()[-1]) if not answer.returncode else {}
        # Two Pythons may each have a package of one name.
        for name, place in places.items():
            taken = found.get(name, Path(place)) != Path(place)
            found[f"{name} of {python}" if taken else name] = Path(place)
    return found


@cache
def programs(search: str) -> dict[str, Path]:
    """By name, those on this PATH that are not the system's."""
    folders = [Path(f) for f in search.split(os.pathsep) if not f"{f}/".startswith(SYSTEM)]
    return {path.name: path for folder in reversed(folders) for path in folder.glob("*")}


def shared_libraries(files: Iterable[Path]) -> list[Path]:
    """Those that the compiled ones among `files` link to, but for the system's own."""
    compiled = [str(file) for file in files if _is_compiled(file)]
    if not compiled or not shutil.which("ldd"):
        return []
    listing = subprocess.run(["ldd", *compiled], capture_output=True, text=True).stdout
    paths = set(re.findall(r"=> (/.*) \(0x", listing))
    return [Path(path) for path in sorted(paths) if not path.startswith(SYSTEM)]


def _is_compiled(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"
