"""Every regular expression in the source, and how it is used."""

import ast
import importlib
import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import tutor

ROOT = Path(tutor.__file__).parents[1]
ANCHORED = ("match", "fullmatch")
SEARCHING = ("search", "findall", "finditer", "split", "sub", "subn")


class Expression(NamedTuple):
    file: str
    name: str  # of its constant or its function
    pattern: re.Pattern
    method: str  # search, match or fullmatch


def expressions():
    files = [
        file
        for app in ("accounts", "survey", "tutor")
        for file in sorted((ROOT / app).rglob("*.py"))
    ]
    for file in files:
        if re.search(r"^import re$", source := file.read_text(), re.MULTILINE):
            yield from _in_module(file.relative_to(ROOT), ast.parse(source))


def _in_module(file, tree):
    names = vars(
        importlib.import_module(".".join(file.with_suffix("").parts).removesuffix(".__init__"))
    )
    methods = defaultdict(set)
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute) and node.attr in ANCHORED + SEARCHING:
            methods[ast.unparse(node.value)].add(node.attr)
    for name, node in _named(tree.body):
        calls = [
            each
            for each in ast.walk(node)
            if isinstance(each, ast.Call) and _is_use_of_re(each.func)
        ]
        if calls and isinstance(node, ast.Assign) and (constants := _patterns_in(names.get(name))):
            found = [(pattern, methods[name]) for pattern in constants]
        else:
            found = [
                (_compiled(call, names | _local_texts(node, names)), _uses(call, node))
                for call in calls
            ]
        for pattern, used in found:
            for method in {each if each in ANCHORED else "search" for each in used} or {"search"}:
                yield Expression(file.as_posix(), name, _as_text(pattern), method)


def _named(nodes):
    for node in nodes:
        if isinstance(node, ast.ClassDef):
            yield from _named(node.body)
        else:
            yield (
                ast.unparse(node.targets[0])
                if isinstance(node, ast.Assign)
                else getattr(node, "name", ""),
                node,
            )


def _is_use_of_re(function):
    return ast.unparse(function) in (f"re.{name}" for name in ("compile", *ANCHORED, *SEARCHING))


def _patterns_in(value):
    values = (
        value.values()
        if isinstance(value, dict)
        else value
        if isinstance(value, list | tuple)
        else [value]
    )
    return [each for each in values if isinstance(each, re.Pattern)]


def _uses(call, function):
    """What a function compiles, it uses itself."""
    if call.func.attr != "compile":
        return {call.func.attr}
    calls = (
        node
        for node in ast.walk(function)
        if isinstance(node, ast.Attribute) and not _is_use_of_re(node)
    )
    return {node.attr for node in calls} & {*ANCHORED, *SEARCHING}


def _local_texts(function, names):
    assigned = (node for node in ast.walk(function) if isinstance(node, ast.Assign))
    texts = (node for node in assigned if isinstance(node.value, ast.JoinedStr | ast.Constant))
    return {ast.unparse(node.targets[0]): _value(node.value, names) for node in texts}


def _compiled(call, names):
    flags = [
        each
        for each in (*call.args[1:], *(k.value for k in call.keywords))
        if re.match(r"re\.[A-Z]", ast.unparse(each))
    ]
    return re.compile(*(_value(each, names) for each in (call.args[0], *flags)))


def _value(node, names):
    if isinstance(node, ast.JoinedStr):
        return "".join(
            str(
                _value(
                    getattr(part, "value", part) if isinstance(part, ast.FormattedValue) else part,
                    names,
                )
            )
            for part in node.values
        )
    try:
        return eval(ast.unparse(node), dict(names))
    except NameError:  # a local name, such as a word to look for
        return "1"


def _as_text(pattern):
    source = pattern.pattern
    return (
        pattern
        if isinstance(source, str)
        else re.compile(source.decode("latin-1"), pattern.flags | re.ASCII)
    )
