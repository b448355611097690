import { parseGlobalID } from '../base/global-id.ts';
import { didYouMean } from '../base/suggest.ts';
import { quoted } from '../base/words.ts';
import { refuseBlankSetting } from './blank-settings.ts';
import type { Connection } from './connection.ts';
import { hasCode, notFound } from './errors.ts';
import { graphql } from './graphql.ts';
import type { Transport } from './transport.ts';

/** NAME, or NAME@VERSION. */
export function versioned(reference: string): { name: string; version?: number } {
  const [, name, version] = /^(.+)@v?(\d{1,9})$/.exec(reference) ?? [];
  return name ? { name, version: Number(version) } : { name: reference };
}

export interface Named {
  id: string;
  name: string;
}

const FindProject = graphql(`query FindProject($slug: String!) { project(slug: $slug) { id } }`);
const CreateProject = graphql(
  `mutation CreateProject($slug: String!) { createProject(input: { name: $slug, slug: $slug }) { id } }`,
);
const DeleteProject = graphql(`mutation DeleteProject($id: ID!) { deleteProject(id: $id) { deletedId } }`);

const FindExperiment = graphql(`
  query FindExperiment($slug: String!, $name: String!) {
    project(slug: $slug) { experiment(name: $name) { id name } experimentAlias(name: $name) { experiment { id name } } }
  }
`);
const ExperimentById = graphql(
  `query ExperimentById($id: ID!) { node(id: $id) { __typename ... on Experiment { id name } } }`,
);

const KnownNames = graphql(`
  query KnownNames($slug: String!) {
    project(slug: $slug) {
      dataset: datasets(first: 200) { nodes { name } }
      experiment: experiments(first: 200) { nodes { name } }
      alias: experimentAliases { nodes { name } }
      policy: releasePolicies(filter: { latest: true }) { nodes { name } }
      metrics_set: metricsSets(filter: { latest: true }) { nodes { name } }
      app_config: appConfigs(filter: { latest: true }) { nodes { name } }
    }
  }
`);

type Kind = 'dataset' | 'experiment' | 'alias' | 'policy' | 'metrics_set' | 'app_config';

/** A command's or a script's use of one project. */
export class Session {
  readonly api: Transport;
  readonly slug: string;
  /** Shows no progress. */
  readonly quiet: boolean;
  readonly #blankSetting: string | undefined;
  readonly #undo: (() => Promise<unknown>)[] = [];
  #projectId: string | undefined;

  constructor({ api }: Pick<Connection, 'api'>, slug: string, quiet = false, blankSetting?: string) {
    this.#blankSetting = blankSetting;
    this.quiet = quiet;
    this.api = api;
    this.slug = slug;
  }

  /** Throws if an empty setting may have led this session to another database or project than was meant. */
  requireStoredData(need: string): void {
    refuseBlankSetting(this.#blankSetting, need);
  }

  /** Creates the project if it does not exist. */
  async projectId(): Promise<string> {
    const { api, slug } = this;
    const find = async (): Promise<string | undefined> => (await api.request(FindProject, { slug })).project?.id;
    this.#projectId ??= await find();
    try {
      if (this.#projectId) return this.#projectId;
      const { id } = (await api.request(CreateProject, { slug })).createProject;
      this.undoOnFailure(async () => {
        // Another command may have begun to use it.
        const { project } = await api.request(KnownNames, { slug });
        if (!project?.dataset.nodes.length) await api.request(DeleteProject, { id });
      });
      this.#projectId = id;
    } catch (error) {
      this.#projectId = hasCode(error, 'CONFLICT') ? await find() : undefined;
      if (!this.#projectId) throw error;
    }
    return this.#projectId;
  }

  /** What a query found, or an error that suggests what may have been meant. */
  async found<Found>(value: Found | null | undefined, kind: Kind, name: string): Promise<Found> {
    if (value != null) return value;
    const { project } = await this.api.request(KnownNames, { slug: this.slug });
    if (!project)
      throw notFound(
        `There is no project ${quoted(this.slug)}. Import something into it first, or choose another with --project.`,
      );
    const known = [
      ...new Set(
        [...project[kind].nodes, ...(kind === 'experiment' ? project.alias.nodes : [])].map((node) => node.name),
      ),
    ];
    const help = didYouMean(name, known) || (known.length > 0 ? ` There are: ${known.slice(0, 10).join(', ')}.` : '');
    throw notFound(`The project ${quoted(this.slug)} has no ${kind.replace('_', ' ')} ${quoted(name)}.${help}`);
  }

  /** What a name could mean. An experiment can also be named by its id, and an alias for certain as `alias:NAME`. */
  async lookUp(reference: string): Promise<{ named?: Named; aliased?: Named }> {
    const name = reference.replace(/^alias:/, '');
    const { project } = await this.api.request(FindExperiment, { slug: this.slug, name });
    const aliased = project?.experimentAlias?.experiment;
    if (name !== reference) return { aliased };
    const isId = parseGlobalID(reference)?.typename === 'Experiment';
    const node =
      isId && !project?.experiment ? (await this.api.request(ExperimentById, { id: reference })).node : undefined;
    return { aliased, named: project?.experiment ?? (node?.__typename === 'Experiment' ? node : undefined) };
  }

  /** As a baseline, `main` means the alias even if an experiment has that name too; anywhere else, the experiment. */
  async experiment(reference: string, role?: 'baseline'): Promise<Named> {
    const { named, aliased } = await this.lookUp(reference);
    return this.found(role ? (aliased ?? named) : (named ?? aliased), 'experiment', reference.replace(/^alias:/, ''));
  }

  /** A command that fails half-way takes back what it made, newest first. */
  undoOnFailure(step: () => Promise<unknown>): void {
    this.#undo.unshift(step);
  }

  /** What has been made so far stays, whatever happens next. */
  keep(): void {
    this.#undo.length = 0;
  }

  async undo(): Promise<void> {
    // A step fails when somebody else now relies on what was made, or the server is gone; the first error matters more.
    for (const step of this.#undo) await step().catch(() => {});
  }
}
