"""The script that Evalgraph starts. It brings its own copy of the package, so the interpreter needs none installed."""

import os
import sys

# Python puts this folder first on the path, where its files would hide the standard library's.
here = os.path.dirname(os.path.realpath(__file__))
sys.path[:] = [entry for entry in sys.path if os.path.realpath(entry) != here]

if sys.version_info[:2] < (3, 10):  # noqa: UP036
    sys.exit(sys.executable + " is older than Python 3.10. Set EVALGRAPH_PYTHON to a later one.")


def import_own_package() -> None:
    from importlib.util import module_from_spec, spec_from_file_location

    spec = spec_from_file_location("evalgraph", os.path.join(os.path.dirname(here), "__init__.py"))
    if spec and spec.loader:
        sys.modules["evalgraph"] = module_from_spec(spec)
        spec.loader.exec_module(sys.modules["evalgraph"])


# multiprocessing runs this file in each of its workers too, under another name.
import_own_package()
if __name__ == "__main__":
    from evalgraph.plugin._serve import serve

    serve()
