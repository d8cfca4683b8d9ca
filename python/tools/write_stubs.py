"""Writes the stubs of the modules that take **settings, with each setting by its name, from the built extension.

Usage: write_stubs.py EXTENSION_FOLDER OUT_FOLDER
"""

import ast
import importlib
import sys
import types
from pathlib import Path

PACKAGE = Path(__file__).parents[1] / "spillway"
ALIASES = """
import os, datetime
from collections.abc import Iterable
from typing import SupportsFloat, TypeAlias
from spillway._policies import Policy, Sampler
_One: TypeAlias = str | SupportsFloat | datetime.timedelta | datetime.tzinfo | os.PathLike[str]
_Value: TypeAlias = _One | Iterable[object] | None
_Shedder: TypeAlias = str | Policy | Sampler | type[Policy] | type[Sampler]
"""
TYPES = {"policy": "_Shedder | None", "policies": "_Shedder | Iterable[_Shedder] | None"}


def write_out_settings(function: ast.FunctionDef, command: str) -> None:
    arguments = importlib.import_module("spillway._arguments")
    function.args.kwarg = None
    for name, setting in arguments.settings_of(command).items():
        annotation = TYPES.get(name, "_Value" if setting.placeholder else "bool | None")
        function.args.kwonlyargs.append(ast.arg(name, ast.parse(annotation, mode="eval").body))
        function.args.kw_defaults.append(ast.Constant(None))


def stub_of(node: ast.stmt, owner: str = "") -> list[ast.stmt]:
    if isinstance(node, ast.ClassDef):
        docstring = node.body[:1]
        node.body = docstring + [stub for member in node.body for stub in stub_of(member, node.name)]
        return [node]
    if not isinstance(node, ast.FunctionDef) or (node.name.startswith("_") and node.name != "__init__"):
        return [node] if isinstance(node, ast.ImportFrom) else []
    text = ast.get_docstring(node) or ""
    if node.args.kwarg and node.args.kwarg.arg == "settings":
        command = owner or node.name.replace("_", " ")
        write_out_settings(node, command)
        text += "\n\n" + importlib.import_module("spillway._arguments").describe_settings(command)
        node.decorator_list = []
    node.body = [ast.Expr(ast.Constant(text.strip() or ...))]
    return [node]


def main() -> None:
    extension, out = map(Path, sys.argv[1:])
    package = sys.modules["spillway"] = types.ModuleType("spillway")
    package.__path__ = [str(PACKAGE), str(extension)]
    out.mkdir(exist_ok=True)
    for name in ("_commands", "_operators"):
        module = ast.parse((PACKAGE / f"{name}.py").read_text())
        module.body = ast.parse(ALIASES).body + [stub for node in module.body for stub in stub_of(node)]
        (out / f"{name}.pyi").write_text(ast.unparse(module) + "\n")


if __name__ == "__main__":
    main()
