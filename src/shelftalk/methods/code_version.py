"""A version of a method's code, so that nothing made by other code is taken for its own."""

import ast
import inspect
import secrets
import site
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib.util import find_spec, resolve_name
from pathlib import Path

from shelftalk.storage import digest

NO_SOURCE = "no source file"

_OUTPUTS = ("run.json", "sweep.json", "model.json")
"""A folder with one of these holds a method's results, and is none of its data."""

_LARGE_BYTES = 2**20

_first_read: dict[type, str] = {}


def code_version(method: type, *partners: type) -> str:
    """The method's package, a colon, and a hash of the files of all these classes.

    A class without a source file cannot be told from an edited one, so its version is always new.
    """
    classes = (method, *partners)
    if not all(map(has_source, classes)):
        return f"{NO_SOURCE}:{secrets.token_hex(16)}"
    return f"{_top(method.__module__)}:{digest(*map(_read, classes))}"


def running_version(method: type) -> str:
    """For a cache's key. After an edit, a process still runs the code that it imported."""
    return digest(code_version(method), _first_read.get(method, ""))


def has_source(method: type) -> bool:
    """A class that was typed into a notebook or a prompt has none."""
    return all(_file_of(one) for one in _lineage(method))


def _read(method: type) -> str:
    version = digest(*sorted(map(_file_digest, _files(method))))
    _first_read.setdefault(method, version)
    return version


def _file_digest(file: Path) -> str:
    """A large file, such as a model's weights, is read again only once it has been touched."""
    status = file.stat()
    if status.st_size < _LARGE_BYTES:
        return digest(file.read_bytes())
    return _kept_digest(file, (status.st_size, status.st_mtime_ns, status.st_ctime_ns))


@cache
def _kept_digest(file: Path, _stamp: tuple[int, ...]) -> str:
    return digest(file.read_bytes())


def _lineage(method: type) -> list[type]:
    bases = method.__mro__[1:]
    return [method, *(one for one in bases if _top(one.__module__) not in sys.stdlib_module_names)]


def _file_of(kind: type) -> Path | None:
    with suppress(TypeError, OSError):
        if (file := Path(inspect.getfile(kind))).is_file():
            return file
    return None


def _files(method: type) -> set[Path]:
    """The modules of the class and its bases, all that those import, and the data beside."""
    lineage = _lineage(method)
    own = {"shelftalk", *(_top(one.__module__) for one in lineage)}
    left = [(one.__module__, file) for one in lineage if (file := _file_of(one))]
    # It holds the release's number.
    left += [("shelftalk", file) for file in _find("shelftalk", is_own=True)]
    names, modules, packages = {""}, set[Path](), set[Path]()
    while left:
        name, file = left.pop()
        if file in modules:
            continue
        modules.add(file)
        package = name if file.stem == "__init__" else name.rpartition(".")[0]
        if package and file.with_name("__init__.py").is_file():
            packages.add(file.parent)
        imports = _imports(file.read_bytes(), package) if file.suffix == ".py" else ()
        # Importing a module runs its package too.
        new = {*imports, name.rpartition(".")[0]} - names
        names |= new
        left += [(one, found) for one in new for found in _find(one, _top(one) in own)]
    return modules.union(*map(_data, packages))


@cache
def _imports(source: bytes, package: str) -> frozenset[str]:
    """Every name that may be a module, in functions too."""
    try:
        return frozenset(_imported(ast.parse(source), package))
    except (SyntaxError, ValueError):
        # It is being edited, or is never imported. Its bytes still count.
        return frozenset()


def _imported(node: ast.AST, package: str) -> Iterator[str]:
    match node:
        case ast.Import(names=aliases):
            yield from (alias.name for alias in aliases)
        case ast.ImportFrom(module=module, names=aliases, level=level) if package or not level:
            with suppress(ImportError):
                base = resolve_name("." * level + (module or ""), package)
                yield from (base, *(f"{base}.{alias.name}" for alias in aliases))
        case ast.If(test=ast.Name(id="TYPE_CHECKING"), orelse=[]) | ast.expr():
            pass
        case _:
            for child in ast.iter_child_nodes(node):
                yield from _imported(child, package)


def _find(name: str, is_own: bool) -> list[Path]:
    """A module's file, without importing it. Other installed libraries are left out."""
    top, *parts = name.split(".")
    try:
        spec = None if top in sys.stdlib_module_names else find_spec(top)
    except ValueError:
        return []
    if spec is None:
        return []
    places = [Path(root, *parts) for root in spec.submodule_search_locations or ()]
    files = [file for one in places for file in (one / "__init__.py", Path(f"{one}.py"))]
    if spec.origin and not parts:
        files = [Path(spec.origin)]
    return [file for file in files if file.is_file() and (is_own or not _is_installed(file))]


def _is_installed(file: Path) -> bool:
    return any(map(file.is_relative_to, [*site.getsitepackages(), site.getusersitepackages()]))


def _data(folder: Path) -> Iterator[Path]:
    """A package's prompts, word lists and the like. Its subpackages have their own."""
    for path in folder.glob("[!.]*"):
        if path.is_file() and path.suffix not in (".py", ".pyc"):
            yield path
        elif path.is_dir() and not path.is_symlink():
            yield from () if _stands_apart(path) else _data(path)


def _stands_apart(folder: Path) -> bool:
    return any((folder / name).exists() for name in ("__init__.py", *_OUTPUTS))


def _top(module: str) -> str:
    return module.partition(".")[0]
