"""Runs a model's code, with Rowtalk's tools as its functions.

Nothing here is a defence. The kernel confined this process before it began, and Rowtalk checks
every call again; the checks here only turn a model's mistakes into messages that it can act on.

Rowtalk sends "KIND SIZE\\n", SIZE bytes and "\\n" on descriptor 0. The kind is "setup", "code", or,
in answer to a call, "result" or the name of an error. Each is answered on descriptor 3 by a line
of JSON: {"tool", "arguments"} for a call, or {"problem", "answer"} at the end of a block.
"""

from __future__ import annotations

import _thread
import ast
import builtins
import json
import os
import sys

from shim_loops import Loops
from shim_values import ToolError, from_json, to_json

TYPE_CHECKING = False  # To import typing would add a fifth to the time that starting takes.
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, NoReturn

NOT_SENT = (
    "\nNo write of this one_change() was sent. Until it ends, writes wait and return None, and its "
    "result is empty."
)


class Answered(BaseException):
    pass


class Link:
    def __init__(self) -> None:
        self.input = os.fdopen(0, "rb", closefd=False)
        self.output = os.fdopen(3, "wb", closefd=False)
        self.lock = _thread.allocate_lock()
        self.max_message = 0

    def receive(self) -> tuple[str, bytes]:
        kind, size = self.input.readline().split()
        data = self.input.read(int(size))
        self.input.read(1)
        return kind.decode(), data

    def exchange(self, message: dict[str, Any]) -> tuple[str, str]:
        line = json.dumps(message, ensure_ascii=False, allow_nan=False).encode()
        if len(line) > self.max_message:
            raise ToolError(f"A call can take {self.max_message >> 20} MiB. Send less at once.")
        with self.lock:
            try:
                self.output.write(line + b"\n")
                self.output.flush()
                kind, data = self.receive()
            except BaseException as error:  # noqa: BLE001
                os.write(2, repr(error).encode())  # Half a message cannot be made good.
                os._exit(1)
        return kind, data.decode(errors="replace")


class Change(dict):  # type: ignore[type-arg]
    """Gathers the writes made in `with one_change():`, sends them as one, and holds the result."""

    def __init__(self, session: Session, dry_run: bool) -> None:
        self.session = session
        self.arguments: dict[str, Any] = {"calls": [], "dry_run": dry_run}

    def __enter__(self) -> Change:  # noqa: PYI034
        if self.session.change is not None:
            raise ToolError("This is already inside one_change().")
        self.session.change = self
        return self

    def add(self, tool: str, arguments: dict[str, Any]) -> None:
        if arguments.pop("dry_run", False):
            raise ToolError("To preview, write: with one_change(dry_run=True) as preview:")
        database = arguments.pop("database", None)
        if self.arguments.setdefault("database", database) != database:
            raise ToolError("one_change() works on one database. Use one for each.")
        self.arguments["calls"].append({"tool": tool, "arguments": arguments})

    def __exit__(self, failure: object, error: object, _: object) -> None:
        self.session.change = None
        arguments = {key: each for key, each in self.arguments.items() if each is not None}
        self.arguments["calls"] = []
        if failure in (Answered, SystemExit):
            self.session.answer = None
            raise ToolError("Nothing is sent until one_change() ends. Finish after it, not inside.")
        if failure is None:
            self.clear()
            self.update(self.send(arguments) if arguments["calls"] else {"changed": {}})
        elif arguments["calls"]:
            self.session.broke_a_change = error

    def send(self, arguments: dict[str, Any]) -> Any:
        try:
            return self.session.send("batch", arguments)
        except ToolError as error:
            number = str(error).partition(":")[0].partition(",")[0].removeprefix("Call ")
            if not number.isdecimal():
                raise
            # A number alone would not tell the model which turn of its loop that was.
            call = json.dumps(arguments["calls"][int(number) - 1], ensure_ascii=False)
            raise ToolError(f"{error} That call was: {call[:500]}", error.kind) from None


class Session:
    def __init__(self, link: Link, setup: dict[str, Any]) -> None:
        self.link = link
        self.imports = {*setup["safe_imports"], *(each.split(".")[0] for each in setup["imports"])}
        self.functions = {each["name"]: self.define(each) for each in setup["functions"]}
        self.loops = Loops({f["name"] for f in setup["functions"] if f["kind"] == "changes"})
        self.sources: dict[str, str] = {}
        self.change: Change | None = None
        self.broke_a_change: object = None  # The last exception that did.
        self.answer: str | None = None
        main = sys.modules["__main__"] = type(sys)("__main__")
        self.variables = vars(main)
        self.variables["__builtins__"] = {
            **vars(builtins),
            **self.functions,
            "__import__": self.checked_import,
            "__tool__": lambda name, value: value if callable(value) else self.functions[name],
            "ToolError": ToolError,
            "exit": sys.exit,
            "final_answer": self.final_answer,
            "one_change": lambda dry_run=False: Change(self, dry_run),
        }

    def define(self, function: dict[str, Any]) -> Callable[..., Any]:
        scope: dict[str, Any] = {"_call": lambda given: self.call(function, given), "_all": locals}
        # Rowtalk made the signature, and it holds nothing of a server's but identifiers and JSON.
        exec(f"def {function['signature']}: return _call(_all())", scope)  # noqa: S102
        defined: Callable[..., Any] = scope[function["name"]]
        defined.__doc__ = function["description"]
        return defined

    def call(self, function: dict[str, Any], given: dict[str, Any]) -> Any:
        name, kind = function["name"], function["kind"]
        arguments = {key: given[each] for each, key in function["keys"].items()}
        required = len(arguments) - len(self.functions[name].__defaults__ or ())
        arguments = {
            key: each
            for index, (key, each) in enumerate(arguments.items())
            if each is not None or index < required
        }
        arguments = to_json({**given.get("_more", {}), **arguments}, kind != "foreign")
        if self.change is None:
            if kind == "changes" and not arguments.get("dry_run") and self.loops.is_in_one():
                raise ToolError(
                    f"This {name} is in a loop, and was not sent: the person would be asked about "
                    "each. Put `with one_change():` around the loop, to send them all as one."
                )
        elif kind == "changes":
            return self.change.add(function["tool"], arguments)
        elif kind == "undoes":
            raise ToolError(f"{name} cannot be part of one_change().")
        elif kind == "reads" and self.change.arguments["calls"]:
            raise ToolError(
                f"{name} would not see the writes that are waiting in one_change(). Read all that "
                "you need before the first write."
            )
        return self.send(function["tool"], arguments, kind != "foreign")

    def send(self, tool: str, arguments: dict[str, Any], tagged: bool = True) -> Any:
        kind, text = self.link.exchange({"tool": tool, "arguments": arguments})
        if kind != "result":
            raise ToolError(text, kind)
        return from_json(text, tagged, arguments.get("limit"))

    def checked_import(self, name: str, *rest: Any, **options: Any) -> Any:
        by_a_library = len(rest) > 2 and rest[2] == []  # As C code asks, on its caller's behalf.
        if by_a_library or name == "__future__" or name.split(".")[0] in self.imports:
            return __import__(name, *rest, **options)
        raise ImportError(
            f"{name} is not allowed, unless the person gives --allow-import. You can import: "
            + ", ".join(sorted(self.imports))
        )

    def final_answer(self, answer: object) -> NoReturn:
        self.answer = str(answer)
        raise Answered

    def protect_tools(self, tree: ast.Module) -> None:
        """Keeps `query = "SELECT ..."` from hiding `query()`."""
        for node in list(ast.walk(tree)):
            if isinstance(node, ast.Call) and getattr(node.func, "id", "") in self.functions:
                name = ast.Constant(ast.unparse(node.func))
                chooser = ast.Call(ast.Name("__tool__", ast.Load()), [name, node.func], [])
                node.func = ast.fix_missing_locations(ast.copy_location(chooser, node.func))

    def execute(self, code: str) -> None:
        file = f"<block {len(self.sources) + 1}>"
        self.sources[file] = code
        tree = ast.parse(code, file)
        self.loops.note(file, tree)
        self.protect_tools(tree)
        last = tree.body.pop() if tree.body and isinstance(tree.body[-1], ast.Expr) else None
        exec(compile(tree, file, "exec", dont_inherit=True), self.variables)  # noqa: S102
        if isinstance(last, ast.Expr):  # Its value is shown, as in a notebook.
            expression = compile(ast.Expression(last.value), file, "eval", dont_inherit=True)
            value = eval(expression, self.variables)
            if value is not None:
                print(value)

    def traceback(self, error: BaseException) -> str:
        """Of the model's own code only, and of that only the last few steps."""
        import traceback

        steps = []
        for frame, line in traceback.walk_tb(error.__traceback__):
            file = frame.f_code.co_filename
            if file in self.sources:
                source = "".join(self.sources[file].split("\n")[line - 1 : line]).strip()
                steps.append(f"  {file}, line {line}: {source[:200]}\n")
        cause = "".join(traceback.format_exception_only(type(error), error)).strip()
        cause = cause[:10_000] + (NOT_SENT if error is self.broke_a_change else "")
        return ("Traceback:\n" if steps else "") + "".join(steps[-6:]) + cause

    def run(self, code: str) -> dict[str, Any]:
        self.answer = self.change = self.broke_a_change = None
        ending = {"problem": ""}
        try:
            self.execute(code)
        except BaseException as error:  # noqa: BLE001
            is_clean_exit = isinstance(error, SystemExit) and not error.code
            if not isinstance(error, Answered) and not is_clean_exit:
                ending["problem"] = self.traceback(error)
        if self.answer is not None and not ending["problem"]:
            ending["answer"] = self.answer[:1_000_000]
        return {key: text.encode(errors="replace").decode() for key, text in ending.items()}


def is_installed(module: str) -> bool:
    from importlib.util import find_spec

    return module in sys.modules or find_spec(module) is not None


def main() -> NoReturn:
    os.environ.clear()  # Python sets LC_CTYPE for itself.
    link = Link()
    sys.stdin = sys.__stdin__ = open(os.devnull)  # type: ignore[misc]  # noqa: SIM115
    setup = json.loads(link.receive()[1])
    link.max_message = setup["max_message"]
    sys.path += [each for each in setup["path"] if each not in sys.path]
    session = Session(link, setup)
    missing = (each for each in setup["imports"] if not is_installed(each.split(".")[0]))
    message: dict[str, Any] = {"missing": next(missing, "")}
    while True:
        message = session.run(link.exchange(message)[1])


main()
