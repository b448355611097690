"""A dataset's items: reading, writing and promoting into it."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from typing_extensions import TypedDict, Unpack

from ._frames import Rows, frame_of, rows_file
from ._json import as_input, given
from ._operation import Operation, Page, mutation
from ._progress import log
from ._transport import Transport, Upload
from .errors import EvalgraphError, bad_input
from .inputs import FileFormat, PromotionInput, TracePromotionInput
from .replies import DatasetChange, DatasetItem, DatasetVersion, OutputsImport

if TYPE_CHECKING:
    from pandas import DataFrame

VERSION = Operation(
    DatasetVersion,
    "node.version",
    "query ($id: ID!, $number: Int) { node(id: $id) { ... on Dataset { version(number: $number) {...} } } }",
)
ITEMS = Operation(
    Page[DatasetItem],
    "node.version.items",
    """query ($id: ID!, $number: Int, $first: Int, $after: String) {
      node(id: $id) { ... on Dataset { version(number: $number) { items(first: $first, after: $after) {...} } } }
    }""",
)
IMPORT = mutation("importDatasetItems", DatasetChange)
IMPORT_OUTPUTS = mutation("createExperimentFromFile", OutputsImport, input_type="CreateExperimentInput")
ARCHIVE = mutation("archiveDatasetItems", DatasetChange)
FROM_LIVE = mutation("promoteLiveInteractions", DatasetChange)
FROM_TRACES = mutation("promoteTraces", DatasetChange)
FROM_DATASET = mutation("promoteDatasetItems", DatasetChange)

ITEM_COLUMNS = ["key", "input", "expected_output", "context", "metadata", "tags", "weight", "eval_type"]


class WriteOptions(TypedDict, total=False):
    dry_run: bool
    """Checks everything and counts what would change, but writes nothing."""
    expected_version: int
    """The write fails with CONFLICT unless this is the latest version."""


class PromotionOptions(WriteOptions, total=False):
    keep_existing: bool
    """Skips items that were promoted before."""


class TrafficOptions(PromotionOptions, total=False):
    with_history: bool
    """Gives a later turn of a chat the earlier ones, as `{history, question}`."""


class FileOptions(TypedDict, total=False):
    format: FileFormat
    sheet: str
    encoding: str
    raw: bool


class ImportOptions(WriteOptions, FileOptions, total=False):
    reuse_settings: bool
    """False ignores the column mapping and options of the dataset's last import."""


def _reported(change: DatasetChange) -> DatasetChange:
    if change.reused_settings:
        log.warning("%s", change.reused_settings)
    for warning in change.warnings:
        log.warning("%s", warning)
    return change


@contextmanager
def _file_of(source: "Rows | str | os.PathLike[str]", name: str) -> Iterator[dict[str, object]]:
    if not isinstance(source, str | os.PathLike):
        yield {"file": rows_file(source, name), "format": "JSONL"}
        return
    path = Path(source)
    try:
        file = path.open("rb")
    except OSError as error:
        raise bad_input(f"Cannot read {path}: {error.strerror}.") from None
    with file:
        yield {"file": Upload(path.name, file)}


class Dataset:
    """Get one from `Client.dataset`. Every write is all or none."""

    def __init__(self, api: Transport, dataset_id: str, name: str) -> None:
        self._api = api
        self.id = dataset_id
        self.name = name

    def __repr__(self) -> str:
        return f"<Dataset {self.name!r}>"

    def items(self, version: int | None = None) -> Iterator[DatasetItem]:
        """The active items of a version, the latest unless given."""
        found = self._api.find(VERSION, id=self.id, number=version)
        if found is None:
            raise EvalgraphError("NOT_FOUND", f'The dataset "{self.name}" has no version {version}.')
        return self._api.pages(ITEMS, id=self.id, number=found.number)

    def to_pandas(self, version: int | None = None) -> "DataFrame":
        """A row for each item. `upsert` takes it back."""
        return frame_of(map(vars, self.items(version)), ITEM_COLUMNS, ["weight"])

    def upsert(
        self,
        items: "Rows | str | os.PathLike[str]",
        *,
        columns: Mapping[str, str] | None = None,
        archive_others: bool = False,
        **options: Unpack[ImportOptions],
    ) -> DatasetChange:
        """Adds or replaces items by key, from a DataFrame, a list of dicts or the path of a file.

        Columns are recognised by name. `columns={"expected_output": "gold"}` names those that are not.
        """
        with _file_of(items, "items") as file:
            fields = given(dataset_id=self.id, columns=columns and as_input(columns), archive_others=archive_others)
            return _reported(self._api.get(IMPORT, input={**fields, **file, **as_input(options)}))

    def import_outputs(
        self,
        outputs: "Rows | str | os.PathLike[str]",
        *,
        name: str,
        columns: Mapping[str, str] | None = None,
        by_position: bool = False,
        parameters: Mapping[str, object] | None = None,
        version_label: str | None = None,
        **options: Unpack[FileOptions],
    ) -> OutputsImport:
        """Makes an experiment on these items from outputs that you already have. `Client.score` then scores it."""
        with _file_of(outputs, "outputs") as file:
            reading = given(columns=columns and as_input(columns), by_position=by_position)
            fields = given(dataset_id=self.id, name=name, parameters=parameters, version_label=version_label)
            imported = self._api.get(
                IMPORT_OUTPUTS, input={**fields, "outputsFile": {**file, **reading, **as_input(options)}}
            )
        for warning in imported.warnings:
            log.warning("%s", warning)
        return imported

    def archive(self, keys: Sequence[str], **options: Unpack[WriteOptions]) -> DatasetChange:
        """Leaves items out of new experiments."""
        return self._api.get(ARCHIVE, input=given(dataset_id=self.id, keys=keys, **options))

    def promote_live_interactions(
        self, promotions: Sequence[PromotionInput], **options: Unpack[TrafficOptions]
    ) -> DatasetChange:
        listed = [as_input(promotion) for promotion in promotions]
        return _reported(self._api.get(FROM_LIVE, input=given(dataset_id=self.id, promotions=listed, **options)))

    def promote_traces(
        self, promotions: Sequence[TracePromotionInput], **options: Unpack[TrafficOptions]
    ) -> DatasetChange:
        listed = [as_input(promotion) for promotion in promotions]
        return _reported(self._api.get(FROM_TRACES, input=given(dataset_id=self.id, promotions=listed, **options)))

    def promote_items(
        self,
        source: "Dataset",
        *,
        keys: Sequence[str] | None = None,
        tags: Sequence[str] | None = None,
        source_version: int | None = None,
        **options: Unpack[PromotionOptions],
    ) -> DatasetChange:
        """Copies items from another dataset."""
        chosen = given(source_dataset_id=source.id, keys=keys, tags=tags, source_version=source_version)
        return _reported(self._api.get(FROM_DATASET, input={**chosen, **given(dataset_id=self.id, **options)}))
