import type { Api } from './api.ts';
import { refuseBlankSetting } from './blank-settings.ts';
import type { Connection } from './connection.ts';
import { notFound } from './errors.ts';
import { graphql, type SchemaType } from './graphql.ts';

export interface Named {
  id: string;
  name: string;
}

const OpenProject = graphql(
  `mutation OpenProject($slug: String!) { openProject(slug: $slug) { project { id } createdIds } }`,
);
const OpenDataset = graphql(
  `mutation OpenDataset($input: OpenDatasetInput!) { openDataset(input: $input) { dataset { id name } createdIds } }`,
);
const Undo = graphql(`mutation UndoCreation($ids: [ID!]!) { undoCreation(ids: $ids) }`);
const Resolve = graphql(
  `query ResolveName($slug: String!, $kind: NameKind!, $name: String!) { resolveName(projectSlug: $slug, kind: $kind, name: $name) { id name } }`,
);
const WhyNotFound = graphql(
  `query WhyNotFound($slug: String!, $kind: NameKind!, $name: String!) { whyNotFound(projectSlug: $slug, kind: $kind, name: $name) }`,
);

type Kind = SchemaType<'NameKind'>;

/** A command's or a script's use of one project. */
export class Session {
  readonly api: Api;
  readonly slug: string;
  /** Shows no progress. */
  readonly quiet: boolean;
  /** @internal */
  readonly ownPlugins: Connection['ownPlugins'];
  readonly #blankSetting: string | undefined;
  #createdIds: string[] = [];
  #projectId: string | undefined;

  /** @internal */
  constructor(
    { api, ownPlugins }: Pick<Connection, 'api' | 'ownPlugins'>,
    slug: string,
    quiet = false,
    blankSetting?: string,
  ) {
    this.#blankSetting = blankSetting;
    this.quiet = quiet;
    this.api = api;
    this.ownPlugins = ownPlugins;
    this.slug = slug;
  }

  /** Throws if an empty setting may have led this session to another database or project than was meant. */
  requireStoredData(need: string): void {
    refuseBlankSetting(this.#blankSetting, need);
  }

  /** Creates the project if it does not exist. */
  async projectId(): Promise<string> {
    if (this.#projectId) return this.#projectId;
    const { openProject } = await this.api.request(OpenProject, { slug: this.slug }, { repeatable: true });
    this.undoOnFailure(openProject.createdIds);
    this.#projectId = openProject.project.id;
    return this.#projectId;
  }

  /** Finds a dataset or, if the choice says so, makes it. */
  async dataset(choice: Omit<SchemaType<'OpenDatasetInput'>, 'projectSlug'>): Promise<Named> {
    const input = { ...choice, projectSlug: this.slug };
    const { dataset, createdIds } = (await this.api.request(OpenDataset, { input }, { repeatable: true })).openDataset;
    this.undoOnFailure(createdIds);
    return dataset;
  }

  /** What a name stands for, or an error that suggests what may have been meant. */
  async resolve(kind: Kind, name: string): Promise<Named> {
    return (await this.api.request(Resolve, { slug: this.slug, kind, name })).resolveName;
  }

  experiment(reference: string, role?: 'baseline'): Promise<Named> {
    return this.resolve(role ? 'BASELINE' : 'EXPERIMENT', reference);
  }

  /** What a query of the caller's own found, or the same error. */
  async found<Found>(value: Found | null | undefined, kind: Kind, name: string): Promise<Found> {
    if (value != null) return value;
    throw notFound((await this.api.request(WhyNotFound, { slug: this.slug, kind, name })).whyNotFound);
  }

  /** A command that fails half-way takes back what it made. */
  undoOnFailure(ids: string[]): void {
    this.#createdIds.push(...ids);
  }

  /** What has been made so far stays, whatever happens next. */
  keep(): void {
    this.#createdIds = [];
  }

  async undo(): Promise<void> {
    // This fails when the server is gone, and the first error matters more.
    if (this.#createdIds.length > 0) await this.api.request(Undo, { ids: this.#createdIds }).catch(() => {});
  }
}
