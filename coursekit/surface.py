"""Describe what a release offers to other programs, and tell where a later one offers less.

A surface is plain JSON: for each thing that a caller can name, the parameters that it takes.
Packages are named by the caller, so this module imports no product.
"""

import argparse
import ast
import importlib
import inspect
import pkgutil
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

Parameter = dict[str, Any]  # name, and where they apply: position, required, default, choices
Surface = dict[str, list[Parameter]]

_SCRIPTS = ("__main__", "code", "main", "exercise", "solution", "conftest")  # run or edited, not imported
_PLAIN_VALUES = (str, int, float, bool, type(None))


def python_names(package: str) -> Surface:
    """Every public name that the package's modules define or list in `__all__`, as "module:name"."""
    surface: Surface = {}
    for module in _modules(package):
        surface[module.__name__] = []
        for name in _defined_in(module):
            value = getattr(module, name)
            surface[f"{module.__name__}:{name}"] = _signature(value)
            for member in _members(value):
                surface[f"{module.__name__}:{name}.{member}"] = _signature(getattr(value, member, None))
    return surface


def look_up(keys: list[str]) -> Surface:
    """Those of `python_names`' keys that still resolve, however they are provided now."""
    surface: Surface = {}
    for key in keys:
        module_name, _, path = key.partition(":")
        name, _, member = path.partition(".")
        try:
            module = importlib.import_module(module_name)
            value = getattr(module, name) if name else None
        except (ImportError, AttributeError):
            continue
        if not member:
            surface[key] = _signature(value)
        elif member in _members(value) or hasattr(value, member):
            surface[key] = _signature(getattr(value, member, None))
    return surface


def _modules(package: str) -> Iterator[ModuleType]:
    module = importlib.import_module(package)
    yield module
    for found in pkgutil.iter_modules(getattr(module, "__path__", [])):
        is_script = found.name in _SCRIPTS or found.name.startswith("test_")
        if found.name.isidentifier() and not is_script:
            yield from _modules(f"{package}.{found.name}")


def _defined_in(module: ModuleType) -> list[str]:
    names = set(getattr(module, "__all__", []))
    source = Path(module.__file__ or "").read_text("utf-8")
    for node in ast.parse(source).body:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            names.add(node.name)
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            names.update(part.id for part in _assigned(node) if isinstance(part, ast.Name))
    return sorted(name for name in names if not name.startswith("_") and hasattr(module, name))


def _assigned(node: ast.AST) -> list[ast.AST]:
    return [part for part in ast.walk(node) if isinstance(getattr(part, "ctx", None), ast.Store)]


def _members(value: Any) -> list[str]:
    """A class's methods, fields and attributes, as far as this project's own classes give them."""
    names: set[str] = set()
    for owner in value.__mro__ if inspect.isclass(value) else ():
        if _is_ours(owner):
            names.update(_members_in_source(owner))
    return sorted(name for name in names if not name.startswith("_"))


def _is_ours(owner: type) -> bool:
    package = owner.__module__.partition(".")[0]
    return package in ("evidencekit", "research_assistant", "kb_qa", "coursekit") or package.endswith(
        ("_lessons", "_benchmarks")
    )


def _members_in_source(owner: type) -> set[str]:
    definition = ast.parse(textwrap.dedent(inspect.getsource(owner))).body[0]
    assert isinstance(definition, ast.ClassDef)
    names = set()
    for node in definition.body:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            names.add(node.name)
        else:
            names.update(part.id for part in _assigned(node) if isinstance(part, ast.Name))
    for part in _assigned(definition):
        if isinstance(part, ast.Attribute) and ast.unparse(part.value) == "self":
            names.add(part.attr)
    return names


def _signature(value: Any) -> list[Parameter]:
    is_own_class = inspect.isclass(value) and _is_ours(value)
    if not (is_own_class or inspect.isfunction(inspect.unwrap(value) if callable(value) else None)):
        return []
    try:
        parameters = inspect.signature(value).parameters.values()
    except ValueError:  # an exception or a TypedDict has none
        return []
    described = [_parameter(position, parameter) for position, parameter in enumerate(parameters)]
    if inspect.iscoroutinefunction(value):
        described.append({"name": "(awaited)", "required": True})
    return described


def _parameter(position: int, parameter: inspect.Parameter) -> Parameter:
    if parameter.kind is parameter.VAR_POSITIONAL:
        return {"name": "*"}
    if parameter.kind is parameter.VAR_KEYWORD:
        return {"name": "**"}
    described: Parameter = {"name": parameter.name}
    if parameter.kind is not parameter.KEYWORD_ONLY:
        described["position"] = position
    if parameter.default is parameter.empty:
        described["required"] = True
    elif type(parameter.default) in _PLAIN_VALUES and parameter.default != sys.executable:
        described["default"] = repr(parameter.default)
    return described


def commands(name: str, parser: argparse.ArgumentParser) -> Surface:
    """Every command below `parser`, with its flags and arguments."""
    surface: Surface = {f"$ {name}": []}
    position = 0
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for word, child in action.choices.items():
                surface |= commands(f"{name} {word}", child)
            continue
        facts: Parameter = {}
        if action.required:
            facts["required"] = True
        if action.choices:
            facts["choices"] = list(action.choices)
        if action.default not in (None, argparse.SUPPRESS):
            facts["default"] = repr(action.default)
        if not action.option_strings:
            facts["position"] = position
            position += 1
        surface[f"$ {name}"] += [{"name": flag, **facts} for flag in action.option_strings or [action.dest]]
    return surface


def routes(name: str, openapi: dict[str, Any]) -> Surface:
    """Every route of an OpenAPI description, and the fields of each body that it names."""
    surface: Surface = {}
    for path, methods in openapi["paths"].items():
        for method, route in methods.items():
            surface[f"{name} {method.upper()} {path}"] = [
                _field(parameter["name"], parameter["schema"], parameter["required"])
                for parameter in route.get("parameters", [])
            ]
            body = route.get("requestBody", {}).get("content", {}).get("application/json", {}).get("schema", {})
            if "$ref" in body:
                schema = openapi["components"]["schemas"][body["$ref"].rpartition("/")[2]]
                surface[f"{name} {method.upper()} {path} body"] = schema_fields(schema)
    return surface


def schema_fields(schema: dict[str, Any]) -> list[Parameter]:
    """The properties of a JSON schema."""
    required = schema.get("required", [])
    return [_field(name, field, name in required) for name, field in schema.get("properties", {}).items()]


def _field(name: str, schema: dict[str, Any], required: bool) -> Parameter:
    described: Parameter = {"name": name}
    if required:
        described["required"] = True
    if "enum" in schema:
        described["choices"] = schema["enum"]
    if "default" in schema:
        described["default"] = repr(schema["default"])
    return described


def json_fields(value: Any) -> list[Parameter]:
    """The path of every field in a real reply, such as "evidence[].url"."""
    return [{"name": path} for path in sorted(set(_paths(value, "")))]


def _paths(value: Any, prefix: str) -> Iterator[str]:
    if isinstance(value, dict):
        for key, member in value.items():
            yield f"{prefix}.{key}".lstrip(".")
            yield from _paths(member, f"{prefix}.{key}")
    elif isinstance(value, list):
        for member in value:
            yield from _paths(member, f"{prefix}[]")


def losses(released: Surface, current: Surface) -> list[str]:
    """What a caller of `released` would miss in `current`. Additions are no loss, unless they are required."""
    found = []
    for key, parameters in released.items():
        if key not in current:
            found.append(f"{key} is gone")
        else:
            found += [f"{key}: {loss}" for loss in _narrowings(parameters, current[key])]
    return found


def _narrowings(released: list[Parameter], current: list[Parameter]) -> Iterator[str]:
    before = {parameter["name"]: parameter for parameter in released if not parameter["name"].startswith("_")}
    after = {parameter["name"]: parameter for parameter in current}
    for name, new in after.items():
        if new.get("required") and not before.get(name, {}).get("required"):
            yield f"{name} is now required"
    for name, old in before.items():
        if name not in after:
            yield f"{name} is gone"
            continue
        for fact in ("position", "default"):
            if fact in old and after[name].get(fact) != old[fact]:
                yield f"{name} has another {fact}"
        allowed = after[name].get("choices")
        if allowed is not None and ("choices" not in old or not set(old["choices"]) <= set(allowed)):
            yield f"{name} takes fewer values"
