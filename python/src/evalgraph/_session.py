"""A program's use of one project, and the things that it names there."""

from collections.abc import Mapping
from typing import Literal

from ._json import given
from ._operation import Identified, Named, Operation
from ._transport import Transport
from .errors import bad_input

OPEN_PROJECT = Operation(
    Identified,
    "openProject.project",
    "mutation ($slug: String!) { openProject(slug: $slug) { project {...} } }",
    repeatable=True,
)
OPEN_DATASET = Operation(
    Named,
    "openDataset.dataset",
    "mutation ($input: OpenDatasetInput!) { openDataset(input: $input) { dataset {...} } }",
    repeatable=True,
)
RESOLVE = Operation(
    Named,
    "resolveName",
    """query ($slug: String!, $kind: NameKind!, $name: String!) {
      resolveName(projectSlug: $slug, kind: $kind, name: $name) {...}
    }""",
)


class Session:
    def __init__(self, api: Transport, slug: str, quiet: bool, blank_setting: str | None) -> None:
        self.api = api
        self.slug = slug
        self.quiet = quiet
        self._blank_setting = blank_setting

    def require_stored_data(self, need: str) -> None:
        """Raises if an empty setting may have led to another server or project than was meant."""
        if self._blank_setting:
            raise bad_input(
                f"{self._blank_setting} is set but empty, as when a CI variable is missing, so {need} would not reach "
                "your stored experiments. Give it a value, or remove it to use the default."
            )

    def project_id(self) -> str:
        """Makes the project if it does not exist."""
        return self.api.get(OPEN_PROJECT, slug=self.slug).id

    def dataset(self, name: str, create: Mapping[str, object] | None) -> Named:
        return self.api.get(OPEN_DATASET, input=given(project_slug=self.slug, name=name, create=create))

    def resolve(self, kind: Literal["EXPERIMENT", "BASELINE", "METRICS_SET"], name: str) -> Named:
        """What a name stands for, or an error that suggests what may have been meant."""
        return self.api.get(RESOLVE, slug=self.slug, kind=kind, name=name)
