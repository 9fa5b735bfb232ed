"""Says where this Python's own files are. It runs unconfined, and never with a model's code."""

import sys

if sys.path[:1] == [""]:
    del sys.path[0]  # Nothing may be imported from the working folder.

import os
import site


def module_path() -> "list[str]":
    """Not what .pth files add: an editable install's folder is a project, with its secrets."""
    packages = [*site.getsitepackages(), site.getusersitepackages()]
    library = os.path.dirname(os.__file__)
    return [each for each in sys.path if each in packages or (each + "/").startswith(library + "/")]


def shared_libraries() -> "list[str]":
    with open("/proc/self/maps", "rb") as maps:
        files = {os.fsdecode(line.split(None, 5)[-1].rstrip(b"\n")) for line in maps}
    names = ("ld-", "libc.", "libc-", "libpython")
    folders = [os.path.dirname(each) for each in files if os.path.basename(each).startswith(names)]
    if sys.base_prefix != "/usr":  # A Python from conda, say, brings its own.
        folders.append(os.path.join(sys.base_prefix, "lib"))
    return folders


if sys.version_info[:2] < (3, 9):  # noqa: UP036
    sys.exit("It is " + sys.version.split()[0] + ", and Rowtalk needs 3.9 or later.")
others = [*shared_libraries(), os.path.join(sys.prefix, "pyvenv.cfg")]
lines = ["program " + os.path.realpath(sys.executable)]
lines += ["modules " + each for each in module_path()] + ["reads " + each for each in others]
os.write(1, os.fsencode("".join("\n" + line for line in lines) + "\n"))
os._exit(0)
