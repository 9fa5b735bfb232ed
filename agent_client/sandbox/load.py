"""Runs the modules that follow it on the command line, each as a name and its source."""

import sys

names, sources = sys.argv[1::2], sys.argv[2::2]
del sys.argv[1:]
for index, name in enumerate(names):
    sys.modules[name] = type(sys)(name)
    exec(compile(sources[index], name, "exec"), vars(sys.modules[name]))  # noqa: S102
