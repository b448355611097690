"""The Python client of Evalgraph.

    with evalgraph.connect(project="support-bot") as client:
        result = client.run_experiment(name="rerank", dataset="golden", task=answer, evaluators=["exact_match"])

Nothing is imported until it is used, so that `import evalgraph.plugin` needs only the standard library.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ._transport import Upload
    from .client import Client, connect
    from .datasets import Dataset
    from .errors import EvalgraphError, GateFailedError
    from .evaluators import RunItem
    from .plugin import Sample, Verdict
    from .results import Comparison, ExperimentResult
    from .simulation import Turn, simulate_user
    from .task import TaskItem, TaskResult

__version__ = "0.2.0"
__all__ = [
    "Client",
    "Comparison",
    "Dataset",
    "EvalgraphError",
    "ExperimentResult",
    "GateFailedError",
    "RunItem",
    "Sample",
    "TaskItem",
    "TaskResult",
    "Turn",
    "Upload",
    "Verdict",
    "connect",
    "simulate_user",
]

_MODULES = ("errors", "plugin", "evaluators", "task", "simulation", "_transport", "datasets", "results", "client")

# A type checker that saw these would accept any misspelt name.
if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        modules = (vars(importlib.import_module(f".{module}", __name__)) for module in _MODULES)
        return next(names[name] for names in modules if name in names)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
