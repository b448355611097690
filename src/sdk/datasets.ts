import { openItemsFile } from '../formats/promptfoo-references.ts';
import { type ImportOutputsOptions, importOutputs, type OutputsImport } from './files.ts';
import { graphql, type ResultOf, type SchemaType } from './graphql.ts';
import { notice } from './notice.ts';
import { paginate } from './paging.ts';
import type { Session } from './session.ts';

export type ItemInput = SchemaType<'DatasetItemInput'>;
export type DatasetDetails = Omit<SchemaType<'CreateDatasetInput'>, 'projectId' | 'name'>;
export type WriteOptions = Pick<SchemaType<'PromoteTracesInput'>, 'dryRun' | 'expectedVersion'>;
type PromotionOptions = WriteOptions & { keepExisting?: boolean; withHistory?: boolean };

export const ItemFields = graphql(`
  fragment ItemFields on DatasetItem {
    key input expectedOutput context metadata tags weight evalType sourceTraceId sourceSpanId
    mediaReferences { field referenceString jsonPath media { mediaId contentType contentLength url urlExpiry } }
  }
`);
const ChangeFields = graphql(
  `fragment DatasetChangeFields on DatasetChange { created updated unchanged forked dryRun recognizedAs reusedSettings warnings emptied { field count } version { number itemCount } }`,
);

export type Item = ResultOf<typeof ItemFields>;
export type DatasetChange = ResultOf<typeof ChangeFields>;

const Items = graphql(
  `query Items($id: ID!, $version: Int, $first: Int = 1000, $after: String) {
    node(id: $id) { __typename ... on Dataset { version(number: $version) { number items(first: $first, after: $after) { nodes { ...ItemFields } pageInfo { hasNextPage endCursor } } } } }
  }`,
  [ItemFields],
);
const Upsert = graphql(
  `mutation Upsert($input: UpsertDatasetItemsInput!) { change: upsertDatasetItems(input: $input) { ...DatasetChangeFields } }`,
  [ChangeFields],
);
const Import = graphql(
  `mutation Import($input: ImportDatasetItemsInput!) { change: importDatasetItems(input: $input) { ...DatasetChangeFields } }`,
  [ChangeFields],
);
const Archive = graphql(
  `mutation Archive($input: ArchiveDatasetItemsInput!) { change: archiveDatasetItems(input: $input) { ...DatasetChangeFields } }`,
  [ChangeFields],
);
const FromLive = graphql(
  `mutation FromLive($input: PromoteLiveInteractionsInput!) { change: promoteLiveInteractions(input: $input) { ...DatasetChangeFields } }`,
  [ChangeFields],
);
const FromTraces = graphql(
  `mutation FromTraces($input: PromoteTracesInput!) { change: promoteTraces(input: $input) { ...DatasetChangeFields } }`,
  [ChangeFields],
);
const FromDataset = graphql(
  `mutation FromDataset($input: PromoteDatasetItemsInput!) { change: promoteDatasetItems(input: $input) { ...DatasetChangeFields } }`,
  [ChangeFields],
);

/** Items as a JSON Lines file, since an upload has no limit on their number. */
export const itemsFile = (items: ItemInput[], name: string): File =>
  new File(
    items.map(
      ({ key: id, input, expectedOutput: expected_output, context, metadata, tags, weight, evalType: eval_type }) =>
        `${JSON.stringify({ id, input, expected_output, context, metadata, tags, weight, eval_type })}\n`,
    ),
    name,
  );

/** A program that never reads the result must still learn that it has erased something. */
function reported({ change }: { change: DatasetChange }): DatasetChange {
  if (change.dryRun) return change;
  if (change.reusedSettings) notice(change.reusedSettings);
  for (const warning of change.warnings) notice(`warning: ${warning}`);
  return change;
}

export class Dataset {
  readonly id: string;
  readonly name: string;
  readonly #session: Session;

  private constructor(session: Session, { id, name }: { id: string; name: string }) {
    this.#session = session;
    this.id = id;
    this.name = name;
  }

  /** With `details`, it is made if it does not exist. */
  static async open(session: Session, name: string, details?: DatasetDetails): Promise<Dataset> {
    const create = details && {
      description: details.description,
      metadata: details.metadata,
      taskType: details.taskType,
    };
    return new Dataset(session, await session.dataset({ name, create }));
  }

  /** The active items of a version, the latest unless given. */
  items(version?: number): AsyncGenerator<Item> {
    let number = version;
    return paginate(async (after, first) => {
      const { node } = await this.#session.api.request(Items, { id: this.id, version: number, after, first });
      const read = await this.#session.found(
        node?.__typename === 'Dataset' ? node.version : null,
        'DATASET',
        `${this.name}@${number}`,
      );
      number = read.number;
      return read.items;
    });
  }

  /** Adds or replaces up to 5,000 items by key, all or none. */
  async upsert(items: ItemInput[], options?: WriteOptions): Promise<DatasetChange> {
    return reported(await this.#session.api.request(Upsert, { input: { ...options, datasetId: this.id, items } }));
  }

  /** Adds or replaces items from a file of any length, all or none. */
  async import(
    file: File | string,
    options?: Omit<SchemaType<'ImportDatasetItemsInput'>, 'datasetId' | 'file'>,
  ): Promise<DatasetChange> {
    const opened = typeof file === 'string' ? await openItemsFile(file) : file;
    return reported(
      await this.#session.api.request(Import, { input: { ...options, datasetId: this.id, file: opened } }),
    );
  }

  /** Makes an experiment on these items from a file of outputs, all or none. */
  importOutputs(file: File | string, options?: ImportOutputsOptions): Promise<OutputsImport> {
    return importOutputs(this.#session, this.id, file, options);
  }

  /** Leaves items out of new experiments. */
  async archive(keys: string[], options?: WriteOptions): Promise<DatasetChange> {
    return (await this.#session.api.request(Archive, { input: { ...options, datasetId: this.id, keys } })).change;
  }

  async promoteLiveInteractions(
    promotions: SchemaType<'PromotionInput'>[],
    options?: PromotionOptions,
  ): Promise<DatasetChange> {
    return reported(
      await this.#session.api.request(FromLive, { input: { ...options, datasetId: this.id, promotions } }),
    );
  }

  async promoteTraces(
    promotions: SchemaType<'TracePromotionInput'>[],
    options?: PromotionOptions,
  ): Promise<DatasetChange> {
    return reported(
      await this.#session.api.request(FromTraces, { input: { ...options, datasetId: this.id, promotions } }),
    );
  }

  async promoteItems(
    source: Dataset,
    options?: Omit<SchemaType<'PromoteDatasetItemsInput'>, 'datasetId' | 'sourceDatasetId'>,
  ): Promise<DatasetChange> {
    const input = { ...options, datasetId: this.id, sourceDatasetId: source.id };
    return reported(await this.#session.api.request(FromDataset, { input }));
  }
}
