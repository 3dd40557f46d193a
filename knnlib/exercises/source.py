"""Read source code: a learner's, for blanks, and a solution's, to show it."""

import ast
import inspect
import textwrap
from collections.abc import Iterator
from typing import Any


def has_blank(answer: Any) -> bool:
    """Say whether ``...`` still stands for something in a value, a function or a class.

    >>> has_blank((5, ...)), has_blank((5, 7))
    (True, False)
    """
    if isinstance(answer, dict):
        return any(map(has_blank, answer.values()))
    if isinstance(answer, list | tuple | set):
        return any(map(has_blank, answer))
    return answer is ... or any(map(_holds_ellipsis, _definitions(answer)))


def same_code(first: Any, second: Any) -> bool:
    """Say whether two functions or classes differ only in layout, comments and annotations.

    >>> same_code(has_blank, has_blank), same_code(has_blank, same_code)
    (True, False)
    """
    ours, theirs = ([_steps(tree) for tree in _definitions(code)] for code in (first, second))
    return bool(ours) and ours == theirs


def standalone(code: Any) -> str:
    """Return a top-level function or class with the imports and helpers that it uses.

    >>> print(standalone(_is_docstring).splitlines()[0])
    import ast
    """
    text = inspect.getsource(inspect.getmodule(code) or code)
    statements = ast.parse(text).body
    needed: set[str] = set()
    names = {code.__name__}
    while not names <= needed:
        needed |= names
        used = [statement for statement in statements if _bound(statement) & needed]
        names = {name for statement in used for name in _borrowed(statement)}
    imports, blocks = [], []
    for statement in used:
        if isinstance(statement, ast.Import | ast.ImportFrom):
            statement.names = [alias for alias in statement.names if _name(alias) in needed]
            imports.append(ast.unparse(statement))
        else:
            first = min(n.lineno for n in [statement, *getattr(statement, "decorator_list", [])])
            blocks.append("\n".join(text.splitlines()[first - 1 : statement.end_lineno]))
    return "\n\n\n".join(filter(None, ["\n".join(imports), *blocks]))


def _definitions(code: Any) -> Iterator[ast.stmt]:
    # A class written in a notebook has no source of its own, but its methods do.
    members = vars(code).values() if inspect.isclass(code) else [code]
    for function in filter(inspect.isfunction, members):
        try:
            yield ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]
        except (OSError, SyntaxError):  # made by exec, or a lambda inside a longer statement
            continue


def _holds_ellipsis(node: ast.AST) -> bool:
    if isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Tuple):
        return _holds_ellipsis(node.value)  # in rows[..., 0] the dots are NumPy's
    is_blank = isinstance(node, ast.Constant) and node.value is ...
    return is_blank or any(map(_holds_ellipsis, ast.iter_child_nodes(node)))


def _steps(definition: ast.stmt) -> list[str]:
    body = getattr(definition, "body", [definition])
    return [ast.dump(step) for step in body if not _is_docstring(step)]


def _is_docstring(step: ast.stmt) -> bool:
    return isinstance(step, ast.Expr) and isinstance(step.value, ast.Constant)


def _borrowed(statement: ast.stmt) -> set[str]:
    """Name what a statement reads without having set it itself."""
    nodes = list(ast.walk(statement))
    names = [node for node in nodes if isinstance(node, ast.Name)]
    own = {node.arg for node in nodes if isinstance(node, ast.arg)}
    own |= {name.id for name in names if isinstance(name.ctx, ast.Store)}
    return {name.id for name in names} - own


def _bound(statement: ast.stmt) -> set[str]:
    if isinstance(statement, ast.Import | ast.ImportFrom):
        return set(map(_name, statement.names))
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return {statement.name}
    targets = statement.targets if isinstance(statement, ast.Assign) else []
    if isinstance(statement, ast.AnnAssign):
        targets = [statement.target]
    return {n.id for target in targets for n in ast.walk(target) if isinstance(n, ast.Name)}


def _name(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]
