"""Imports a plugin's file, and holds its local code fixed.

The first process notes the text of each local module, which Evalgraph hashes. Later processes are given those texts
and never read the files, so a scoring ends with the code that it began with.
"""

import ast
import contextlib
import importlib
import inspect
import linecache
import sys
import traceback
from collections.abc import Iterator, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import decode_source, find_spec, resolve_name, spec_from_file_location
from pathlib import Path
from types import CodeType, ModuleType
from typing import TypedDict

from ._faults import is_users_file


class Module(TypedDict):
    name: str
    file: str
    text: str


class _TextLoader(SourceFileLoader):
    def __init__(self, module: Module) -> None:
        super().__init__(module["name"], module["file"])
        self._text = module["text"]

    def get_source(self, fullname: str) -> str:
        return self._text

    def get_code(self, fullname: str) -> CodeType:
        # Tracebacks quote from this cache, and an entry with no time is never read again from the file.
        linecache.cache[self.path] = (len(self._text), None, self._text.splitlines(keepends=True), self.path)
        return compile(self._text, self.path, "exec", dont_inherit=True)


class LocalModules:
    """A finder for `sys.meta_path`."""

    def __init__(self, known: Sequence[Module]) -> None:
        self._modules = {module["name"]: module for module in known}
        self._hashed_files = {module["file"] for module in known}
        self.unhashed: str | None = None
        """A local file that the plugin's own code imported, though the hash does not cover it."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name not in self._modules:
            others = (finder for finder in sys.meta_path if finder is not self and hasattr(finder, "find_spec"))
            spec = next(filter(None, (finder.find_spec(name, path, target) for finder in others)), None)
            if not self._note_if_local(name, spec):
                return spec
        module = self._modules[name]
        if self._hashed_files and module["file"] not in self._hashed_files and _importer() in self._hashed_files:
            self.unhashed = module["file"]
        return spec_from_file_location(name, module["file"], loader=_TextLoader(module))

    def import_file(self, file: Path) -> ModuleType:
        """A file in a package is imported as a part of it. Either way, it can import its neighbours by name."""
        root = file.parent
        while (root / "__init__.py").is_file() and root.name.isidentifier():
            root = root.parent
        sys.path[:0] = dict.fromkeys([str(file.parent), str(root)])
        sys.meta_path.insert(0, self)
        parts = [*file.parent.relative_to(root).parts, file.stem.replace(".", "_")]
        if parts[0] in sys.modules:
            parts = [f"{parts[-1]}_plugin"]
        name = ".".join(parts)
        if name not in self._modules:
            self._note(name, str(file))
        return importlib.import_module(name)

    def all_reachable(self) -> list[Module]:
        """The modules imported so far, and those that an import inside a function would reach. The entry is first."""
        walked: set[str] = set()
        while waiting := [module for name, module in self._modules.items() if name not in walked]:
            for module in waiting:
                walked.add(module["name"])
                for name in _imports_in(module):
                    self._note_without_importing(name)
        self._hashed_files = {module["file"] for module in self._modules.values()}
        return list(self._modules.values())

    def _note(self, name: str, file: str) -> None:
        self._modules[name] = {"name": name, "file": file, "text": decode_source(Path(file).read_bytes())}

    def _note_if_local(self, name: str, spec: ModuleSpec | None) -> bool:
        if not (spec and spec.origin and isinstance(spec.loader, SourceFileLoader) and is_users_file(spec.origin)):
            return False
        if name not in self._modules:
            self._note(name, spec.origin)
        return True

    def _note_without_importing(self, name: str) -> None:
        top, *rest = name.split(".")
        # An import that cannot be resolved fails only if it runs.
        with contextlib.suppress(ImportError, ValueError, SyntaxError):
            spec = find_spec(top)
            for depth, part in enumerate(rest, 1):
                folders = [
                    folder for folder in (spec and spec.submodule_search_locations) or [] if is_users_file(folder)
                ]
                spec = PathFinder.find_spec(part, folders)
                self._note_if_local(".".join([top, *rest[:depth]]), spec)


def _importer() -> str | None:
    """The file whose code is importing. A library may import code that it has generated or downloaded."""
    files = (frame.f_code.co_filename for frame, _ in traceback.walk_stack(inspect.currentframe()))
    machinery = ("<frozen", __file__, str(Path(importlib.__file__).parent))
    return next((file for file in files if not file.startswith(machinery)), None)


def _imports_in(module: Module) -> Iterator[str]:
    is_package = Path(module["file"]).stem == "__init__"
    package = module["name"] if is_package else module["name"].rpartition(".")[0]
    try:
        tree = ast.parse(module["text"])
    except SyntaxError:
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            with contextlib.suppress(ImportError):
                base = resolve_name("." * node.level + (node.module or ""), package)
                yield from (f"{base}.{alias.name}" for alias in node.names)
