"""Tells whether a write is being made over and over, before the first is sent."""

from __future__ import annotations

import ast
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType

CALL_FOR_EACH = {"map", "filter", "starmap", "apply", "applymap"}


class Loops:
    def __init__(self, tools: set[str]) -> None:
        self.tools = tools  # Those that write.
        self.writers = set(tools)  # And the code's functions that lead to one.
        self.lines: set[tuple[str, int]] = set()

    def writes(self, node: ast.AST) -> bool:
        return any(getattr(each, "id", "") in self.writers for each in ast.walk(node))

    def note_writers(self, nodes: list[ast.AST]) -> None:
        functions: dict[str, ast.AST] = {}
        for node in nodes:
            if isinstance(node, ast.FunctionDef):
                functions[node.name] = node
            elif isinstance(node, ast.Assign) and isinstance(node.value, ast.Lambda):
                functions[ast.unparse(node.targets[0])] = node.value
        self.writers -= functions.keys() - self.tools
        while found := [name for name, body in functions.items() if self.writes(body)]:
            self.writers.update(found)
            functions = {name: body for name, body in functions.items() if name not in found}

    def repeated_by(self, node: ast.AST) -> list[ast.stmt | ast.expr]:
        """A comprehension or a `map` often shares its line with the one write that takes all of its
        items, so it counts only if it has a write in it."""
        if isinstance(node, ast.For):
            return [*node.body]
        if isinstance(node, ast.While):
            return [node.test, *node.body]
        if isinstance(node, (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)):
            parts = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
            parts += [test for each in node.generators for test in each.ifs]
            return [each for each in parts if self.writes(each)]
        if isinstance(node, ast.Call) and node.args:
            name = getattr(node.func, "id", "") or getattr(node.func, "attr", "")
            if name in CALL_FOR_EACH and self.writes(node.args[0]):
                return [node]
        return []

    def note(self, file: str, tree: ast.Module) -> None:
        nodes = list(ast.walk(tree))
        self.note_writers(nodes)
        for part in (each for node in nodes for each in self.repeated_by(node)):
            self.lines.update((file, n) for n in range(part.lineno, (part.end_lineno or 0) + 1))

    def is_in_one(self) -> bool:
        frame: FrameType | None = sys._getframe()
        while frame and (frame.f_code.co_filename, frame.f_lineno) not in self.lines:
            frame = frame.f_back
        return frame is not None
