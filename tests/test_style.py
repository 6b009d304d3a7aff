"""The package's conventions: no global variables, docstrings, layered imports."""

import ast
import dataclasses
import importlib
import re
from datetime import timedelta
from pathlib import Path
from types import FunctionType, MappingProxyType

import pytest
from flask import Blueprint
from flask_wtf import CSRFProtect

import rpsls_web

PACKAGE = Path(rpsls_web.__file__).parent
SOURCES = tuple(sorted(PACKAGE.rglob("*.py")))
PURE_LAYERS = ("game", "analysis", "learner", "seal", "history", "rules", "text")
LAYERS = (
    "__main__",
    "__init__",
    "hosting",
    "views",
    "forms",
    "pages",
    "cookie",
    *PURE_LAYERS,
)
# A Blueprint is a fixed list of routes, so it counts as a constant.
IMMUTABLE_TYPES = (
    str,
    bytes,
    int,
    float,
    type(None),
    timedelta,
    FunctionType,
    Blueprint,
    type,
)
for_each_module = pytest.mark.parametrize(
    "path", SOURCES, ids=lambda path: path.relative_to(PACKAGE).as_posix()
)


def list_ast_nodes(path):
    return list(ast.walk(ast.parse(path.read_text("utf-8"))))


def get_layer(path):
    """Return the top-level module or subpackage that contains `path`."""
    return path.relative_to(PACKAGE).parts[0].removesuffix(".py")


def get_layer_index(name):
    """Return the index of `name` in LAYERS. An unknown layer ranks with the views."""
    return LAYERS.index(name if name in LAYERS else "views")


def is_immutable(value):
    if isinstance(value, MappingProxyType):
        return all(map(is_immutable, value.values()))
    if isinstance(value, tuple | frozenset):
        return all(map(is_immutable, value))
    if dataclasses.is_dataclass(value):
        frozen = value.__dataclass_params__.frozen
        return frozen and all(map(is_immutable, vars(value).values()))
    # An object with init_app is an extension, which counts as a constant too.
    return isinstance(value, IMMUTABLE_TYPES) or hasattr(type(value), "init_app")


def find_assigned_names(node):
    """Yield the names that a module binds outside its functions and classes."""
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        yield node.id
    elif not isinstance(node, ast.FunctionDef | ast.ClassDef | ast.comprehension):
        for child in ast.iter_child_nodes(node):
            yield from find_assigned_names(child)


@for_each_module
def test_module_has_no_global_variables(path):
    parts = path.relative_to(PACKAGE.parent).with_suffix("").parts
    module = importlib.import_module(".".join(parts).removesuffix(".__init__"))
    rule = "The package has no global variables."
    remedy = "Keep what changes in Game, or in a function."
    statements = [node for node in list_ast_nodes(path) if isinstance(node, ast.Global)]
    assert not statements, f"{rule} Remove `global`. {remedy}"
    for name in find_assigned_names(list_ast_nodes(path)[0]):
        assert name.isupper() or name in ("__all__", "__version__"), (
            f"{rule} If {name} is a constant, call it {name.upper()}. {remedy}"
        )
        assert is_immutable(getattr(module, name)), (
            f"{rule} Make {name} an immutable value: a tuple for a list, a "
            "frozenset for a set, a MappingProxyType for a dict."
        )


def test_is_immutable_accepts_extension_and_rejects_list():
    assert is_immutable(CSRFProtect())
    assert not any(map(is_immutable, [[], [CSRFProtect()], {}, object()]))


@for_each_module
def test_every_definition_has_docstring(path):
    node_types = ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef
    undocumented = [
        n
        for n in list_ast_nodes(path)
        if isinstance(n, node_types) and not ast.get_docstring(n)
    ]
    names = ", ".join(getattr(node, "name", "the module") for node in undocumented)
    assert not names, f"Everything in the package has a docstring. Add one to {names}."


@for_each_module
def test_imports_follow_layer_order_and_core_is_pure(path):
    imported_layers, external_modules = set(), set()
    for node in list_ast_nodes(path):
        if isinstance(node, ast.ImportFrom) and node.level:
            start = path.parents[node.level - 1]
            names = [node.module] if node.module else [n.name for n in node.names]
            imported_layers |= {
                get_layer(start.joinpath(*name.split("."))) for name in names
            }
        elif isinstance(node, ast.ImportFrom):
            external_modules.add(node.module.split(".")[0])
        elif isinstance(node, ast.Import):
            external_modules |= {n.name.split(".")[0] for n in node.names}
    higher_layers = {
        name
        for name in imported_layers
        if get_layer_index(name) < get_layer_index(get_layer(path))
    }
    assert not higher_layers, (
        f"Imports run one way: {' > '.join(LAYERS)}. "
        f"Pass in what this file needs from {higher_layers}, "
        "or move that down in LAYERS."
    )
    if get_layer(path) in PURE_LAYERS:
        impure = external_modules & {
            "flask",
            "flask_wtf",
            "werkzeug",
            "os",
            "io",
            "secrets",
        }
        assert not impure, (
            "From game.py down there is no Flask and no I/O. "
            f"Use {impure} in a view, and pass in the result."
        )


def test_modules_import_no_test_module_and_playwright_only_in_browser_tests():
    for path in Path(__file__).parent.rglob("*.py"):
        imports = [
            n.module or ""
            for n in list_ast_nodes(path)
            if isinstance(n, ast.ImportFrom)
        ]
        assert not [name for name in imports if "test_" in name], (
            f"No test imports another. Move what {path.name} needs to tests/support."
        )
        if path.parent.name not in ("browser", "benchmarks", "support"):
            assert not [
                n for n in imports if re.search(r"playwright|\.browser_actions", n)
            ], f"The quick tests need no browser. Move {path.name} to tests/browser."


def test_every_test_file_is_collected_by_a_command(pytestconfig):
    root = pytestconfig.rootpath
    patterns = [*pytestconfig.getini("testpaths"), "tests/browser"]
    collected_paths = {path for pattern in patterns for path in root.glob(pattern)}
    for path in root.glob("tests/**/test_*.py"):
        assert collected_paths & {path, *path.parents}, (
            f"A test must be in a command. Add {path} to testpaths in pyproject.toml."
        )
