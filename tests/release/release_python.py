"""Describes the Python API and its values by their public names, wherever they are defined."""

import dataclasses
import inspect
import re
import sys
import typing
from datetime import datetime
from functools import cache
from pathlib import Path

import agentspoor

# What leaving out a keyword of `**options` means. No signature shows these.
OPTION_DEFAULTS = {
    **dict.fromkeys(("demo", "all_users", "reveal", "listing", "subagents_only", "shared"), False),
    **dict.fromkeys(("homes", "harness", "threads", "progress", "session_id", "cwd", "since")),
    **dict.fromkeys(("until", "tool", "role", "include", "client", "timeout", "min_hosts")),
    "index": True,
}
_PROTOCOLS = ("__iter__", "__next__", "__enter__", "__exit__")


@cache
def public():
    """Each public name, such as `jobs.Job`, with what it names."""
    modules = {"": agentspoor} | {
        f"{name}.": getattr(agentspoor, name)
        for name in agentspoor.__all__
        if inspect.ismodule(getattr(agentspoor, name))
    }
    return {
        prefix + name: getattr(module, name)
        for prefix, module in modules.items()
        for name in module.__all__
    }


def public_name(cls):
    return next((name for name, value in public().items() if value is cls), None)


def lineage(cls):
    """The public and built-in classes that an instance of `cls` belongs to."""
    names = (c.__name__ if c.__module__ == "builtins" else public_name(c) for c in cls.__mro__[:-1])
    return [name for name in names if name]


def describe_python():
    return {name: _describe(value) for name, value in public().items()}


def _describe(value):
    if inspect.isclass(value):
        return _class(value)
    if callable(value):
        return {"kind": "function"} | describe_function(value)
    return {"kind": type(value).__name__}


def _class(cls):
    described = {"kind": "class", "bases": lineage(cls)}
    own = [base for base in cls.__mro__ if base.__module__.startswith("agentspoor")]
    names = {name for base in own for name in (*vars(base), *inspect.get_annotations(base))}
    if dataclasses.is_dataclass(cls):
        described["fields"] = {field.name: _field(field) for field in dataclasses.fields(cls)}
        names -= described["fields"].keys()
    if issubclass(cls, Exception) and "__init__" in names:
        described["constructor"] = describe_function(cls)
    described["members"] = sorted(n for n in names if not n.startswith("_") or n in _PROTOCOLS)
    return described


def _field(field):
    if field.default_factory is not dataclasses.MISSING:
        return {"default": repr(field.default_factory())}
    return {} if field.default is dataclasses.MISSING else {"default": repr(field.default)}


def describe_function(function):
    positional, keywords, required = [], {}, []
    for name, parameter in inspect.signature(function).parameters.items():
        if parameter.kind is parameter.VAR_KEYWORD:
            for option in _option_names(parameter.annotation):
                known = option in OPTION_DEFAULTS
                keywords[option] = {"default": repr(OPTION_DEFAULTS[option])} if known else {}
        elif parameter.kind is parameter.VAR_POSITIONAL:
            positional.append("*")
        else:
            needed = parameter.default is parameter.empty
            if needed:
                required.append(name)
            if parameter.kind is not parameter.KEYWORD_ONLY:
                positional.append(name)
            if parameter.kind is not parameter.POSITIONAL_ONLY:
                keywords[name] = {} if needed else {"default": repr(parameter.default)}
    return {"positional": positional, "keywords": keywords, "required": required}


def _option_names(annotation):
    """The keys of the TypedDict in `**options: Unpack[...]`."""
    if not isinstance(annotation, str):
        return list(typing.get_args(annotation)[0].__annotations__)
    # The function's module may import the name for type checkers only, so look in all of them.
    name = re.search(r"(\w+)\W*$", annotation)[1]
    for module_name, module in list(sys.modules.items()):
        if module_name.startswith("agentspoor") and typing.is_typeddict(vars(module).get(name)):
            return list(vars(module)[name].__annotations__)
    raise LookupError(f"no module of agentspoor defines {name}")


def describe_value(value):
    """A value as JSON. Unlike `to_dict`, it keeps the types and leaves out no attribute."""
    if isinstance(value, Path | datetime):
        return f"{'Path' if isinstance(value, Path) else 'datetime'}({value})"
    if isinstance(value, dict):
        return {key: describe_value(item) for key, item in value.items()}
    if type(value) in (tuple, list):
        return {type(value).__name__: [describe_value(item) for item in value]}
    if dataclasses.is_dataclass(value):
        attributes = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    elif isinstance(value, Exception):
        attributes = vars(value) | {"args": value.args}
    elif isinstance(value, list):
        attributes = vars(value) | {"items": list(value)}
    else:
        return value
    name = public_name(type(value))
    return ({"__class__": name} if name else {}) | describe_value(attributes)
