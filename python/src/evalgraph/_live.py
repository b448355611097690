"""Operations on production traffic, scores, media and exports."""

from ._operation import Identified, Named, Operation, Reply, mutation
from .replies import LiveInteraction, Media, SubmittedInteraction


class Download(Reply):
    url: str
    warnings: list[str]


SUBMIT = mutation("submitLiveInteractions", list[SubmittedInteraction])
RECORD_SCORES = mutation("recordScores", list[Identified], repeatable=True)
SCORE_LIVE = mutation("scoreLive", list[Identified], repeatable=True)
INTERACTION = Operation(LiveInteraction, "node", "query ($id: ID!) { node(id: $id) { ... on LiveInteraction {...} } }")
UPDATES = Operation(
    LiveInteraction,
    "liveInteractionUpdated",
    """subscription ($projectId: ID!, $filter: LiveInteractionFilter) {
      liveInteractionUpdated(projectId: $projectId, filter: $filter) {...}
    }""",
)
RUNS = Operation(list[Named], "node.runs", "query ($id: ID!) { node(id: $id) { ... on Experiment { runs {...} } } }")
CREATE_AUDIT = mutation("createAudit", Identified)
FIND_MEDIA = Operation(
    Media,
    "project.media",
    "query ($slug: String!, $id: String!) { project(slug: $slug) { media(mediaId: $id) {...} } }",
)
UPLOAD_MEDIA = mutation("uploadMedia", Media, repeatable=True)
ITEMS_LINK = Operation(
    Download,
    "node.version.exportItems",
    """query ($id: ID!, $number: Int, $format: FileFormat!, $filter: DatasetItemFilter) {
      node(id: $id) {
        ... on Dataset { version(number: $number) { exportItems(format: $format, filter: $filter) {...} } }
      }
    }""",
)
OUTPUTS_LINK = Operation(
    Download,
    "node.exportOutputs",
    """query ($id: ID!, $format: FileFormat!, $filter: OutputFilter, $order: OutputOrder!) {
      node(id: $id) { ... on Experiment { exportOutputs(format: $format, filter: $filter, orderBy: $order) {...} } }
    }""",
)
RESULTS_LINK = Operation(
    Download,
    "node.exportResults",
    """query ($id: ID!, $format: FileFormat!, $metric: String, $filter: ResultFilter, $order: ResultOrder!) {
      node(id: $id) {
        ... on Experiment { exportResults(format: $format, metric: $metric, filter: $filter, orderBy: $order) {...} }
      }
    }""",
)
