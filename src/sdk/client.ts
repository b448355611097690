import { createHash } from 'node:crypto';
import type { Json, JsonObject } from '../base/json.ts';
import type { ComparisonData } from '../reports/data.ts';
import { blankSetting, fromEnvironment } from './blank-settings.ts';
import { type Connection, openConnection } from './connection.ts';
import { Dataset, type DatasetDetails } from './datasets.ts';
import { badInput } from './errors.ts';
import type { ExperimentOptions, ScoreOptions } from './experiment/options.ts';
import { CASES_SHOWN, ExperimentResult } from './experiment/result.ts';
import { runExperiment, scoreStoredExperiment } from './experiment/run.ts';
import { type Exported, type ExportOptions, exportFile } from './files.ts';
import { type GateChoice, planGate } from './gate.ts';
import { graphql, type ResultOf, type SchemaType, type TadaDocumentNode } from './graphql.ts';
import { auditMetric, type LiveRequest, type ScoredInteraction, scoreLive } from './live.ts';
import type { Spending } from './metrics.ts';
import { notice } from './notice.ts';
import { loadComparison } from './reports.ts';
import { Session } from './session.ts';
import { type StorageOptions, storageSettings, variable } from './settings.ts';
import { type Tried, type TriedChoice, type TrySubject, tryEvaluator } from './trying.ts';

export interface ConnectOptions extends StorageOptions {
  /** A running server, or else EVALGRAPH_URL. With neither, the database is opened in this process. */
  url?: string;
  apiKey?: string;
  /** Its slug: `default` unless given. It is made when first written to. */
  project?: string;
  /** Shows no progress. */
  quiet?: boolean;
  /** How long to keep trying when the server has gone. 30,000 unless given. */
  outageMs?: number;
}

type Given<Variables> =
  Record<string, never> extends Variables ? [variables?: NoInfer<Variables>] : [variables: NoInfer<Variables>];

const Viewer = graphql(`query Viewer { viewer { projectSlug } }`);
const Submit = graphql(
  `mutation Submit($input: SubmitLiveInteractionsInput!) { submitLiveInteractions(input: $input) { id externalId judgeStatus } }`,
);
const RecordScores = graphql(
  `mutation RecordScores($input: RecordScoresInput!) { recordScores(input: $input) { id } }`,
);
const Updates = graphql(`
  subscription LiveUpdates($projectId: ID!, $filter: LiveInteractionFilter) {
    liveInteractionUpdated(projectId: $projectId, filter: $filter) {
      id externalId question answer judgeStatus whyNotScored scores { id name value passed explanation }
    }
  }
`);
const MediaFields = graphql(`fragment MediaFields on Media { mediaId contentType contentLength referenceString }`);
const FindMedia = graphql(
  `query FindMedia($slug: String!, $id: String!) { project(slug: $slug) { media(mediaId: $id) { ...MediaFields } } }`,
  [MediaFields],
);
const Upload = graphql(`mutation Upload($input: UploadMediaInput!) { uploadMedia(input: $input) { ...MediaFields } }`, [
  MediaFields,
]);

/** One project on one server. Experiments are named by name, alias or id. */
export class Evalgraph {
  readonly url: string;
  readonly project: string;
  readonly #connection: Connection;
  readonly #session: Session;

  static async connect(options: ConnectOptions = {}): Promise<Evalgraph> {
    const {
      url = variable('EVALGRAPH_URL'),
      apiKey = variable('EVALGRAPH_API_KEY'),
      project = variable('EVALGRAPH_PROJECT'),
      quiet,
      outageMs,
    } = options;
    const blank = blankSetting({
      url: [['url', options.url], fromEnvironment('EVALGRAPH_URL')],
      database: [['databaseUrl', options.databaseUrl], fromEnvironment('EVALGRAPH_DATABASE_URL')],
      data: [['dataDir', options.dataDir], fromEnvironment('EVALGRAPH_DATA')],
      project: [['project', options.project], fromEnvironment('EVALGRAPH_PROJECT')],
    });
    const connection = await openConnection({ ...storageSettings(options), url, apiKey, onNotice: notice });
    try {
      connection.api.outageMs = outageMs ?? connection.api.outageMs;
      const { viewer } = await connection.api.request(Viewer, {});
      // A key that is limited to one project leaves no doubt about which is meant.
      const doubt = blank === 'EVALGRAPH_PROJECT' && viewer.projectSlug ? undefined : blank;
      const slug = project ?? viewer.projectSlug ?? 'default';
      return new Evalgraph(connection, new Session(connection, slug, quiet, doubt));
    } catch (error) {
      await connection.close();
      throw error;
    }
  }

  private constructor(connection: Connection, session: Session) {
    this.#connection = connection;
    this.#session = session;
    this.url = connection.api.url;
    this.project = session.slug;
  }

  /** Sends any operation. Write it with `graphql` instead of as plain text, and its variables and result are typed. */
  request<Result = JsonObject, Variables = Record<string, unknown>>(
    operation: TadaDocumentNode<Result, Variables> | string,
    ...[variables = {} as Variables]: Given<Variables>
  ): Promise<Result> {
    return this.#session.api.request(operation, variables);
  }

  /** The events of any subscription. It subscribes again after a lost connection. */
  subscribe<Result = JsonObject, Variables = Record<string, unknown>>(
    operation: TadaDocumentNode<Result, Variables> | string,
    ...[variables = {} as Variables]: Given<Variables>
  ): AsyncGenerator<Result> {
    return this.#session.api.subscribe(operation, variables);
  }

  projectId(): Promise<string> {
    return this.#session.projectId();
  }

  /** With `details`, even empty ones, it is made if it does not exist. */
  dataset(name: string, details?: DatasetDetails): Promise<Dataset> {
    return Dataset.open(this.#session, name, details);
  }

  runExperiment<Input = Json, Output = unknown>(options: ExperimentOptions<Input, Output>): Promise<ExperimentResult> {
    return runExperiment(this.#session, options);
  }

  /** An experiment as it stands. */
  async experiment(experiment: string): Promise<ExperimentResult> {
    return ExperimentResult.load(this.#session, (await this.#session.experiment(experiment)).id);
  }

  /** Scores stored outputs, and waits. */
  score(experiment: string, options: ScoreOptions = {}): Promise<ExperimentResult> {
    return scoreStoredExperiment(this.#session, experiment, options);
  }

  /** An evaluator's verdict on one typed or stored sample. No result is stored. */
  tryEvaluator(evaluator: TriedChoice, subject: TrySubject, spending?: Spending): Promise<Tried> {
    return tryEvaluator(this.#session, evaluator, subject, spending);
  }

  async compare(
    candidate: string,
    baseline: string,
    choice: Pick<GateChoice, 'rescoreJudges'> & Spending & { groupBy?: string; clusterBy?: string } = {},
  ): Promise<ComparisonData> {
    this.#session.requireStoredData('compare');
    const options = { ...choice, cases: CASES_SHOWN };
    return (await loadComparison(this.#session, candidate, baseline, options)).data.comparison;
  }

  /** Checks an experiment against a release policy. */
  async check(candidate: string, choice: GateChoice & Spending = {}): Promise<ExperimentResult> {
    const gate = await planGate(this.#session, choice);
    const found = await this.#session.experiment(candidate);
    return ExperimentResult.check(this.#session, found, gate, choice);
  }

  /** A dataset, or an experiment's outputs or results, as a file's bytes. Pass them to `writeFile`. */
  export(what: Exported, name: string, options: ExportOptions): Promise<AsyncIterable<Uint8Array>> {
    return exportFile(this.#session, what, name, options);
  }

  /** Up to 5,000 turns from production. A key with the ingest scope is enough. */
  async submitLiveInteractions(
    interactions: SchemaType<'LiveInteractionInput'>[],
  ): Promise<ResultOf<typeof Submit>['submitLiveInteractions']> {
    const repeatable = interactions.every(({ externalId }) => externalId);
    const input = { projectSlug: this.project, interactions };
    return (await this.#session.api.request(Submit, { input }, { repeatable })).submitLiveInteractions;
  }

  /** Scores traces, spans, sessions and interactions with a metrics set, and waits for their results. */
  async scoreLive(request: LiveRequest): Promise<ScoredInteraction[]> {
    if (this.#connection.remote) return scoreLive(this.#session, request);
    throw badInput('Live scoring needs a running server. Start one with "evalgraph serve", or give its url.');
  }

  /** Draws a random sample of an experiment's results on one metric. People review it in the dashboard, at `url`. */
  audit(experiment: string, metric: string, { size }: { size?: number } = {}): Promise<{ id: string; url: string }> {
    return auditMetric(this.#session, experiment, metric, size);
  }

  async recordScores(scores: SchemaType<'ScoreInput'>[]): Promise<void> {
    const input = { projectSlug: this.project, scores };
    await this.#session.api.request(RecordScores, { input }, { repeatable: true });
  }

  /** Each live interaction from now on, when it arrives or its status changes. */
  async *liveUpdates(
    filter?: SchemaType<'LiveInteractionFilter'>,
  ): AsyncGenerator<ResultOf<typeof Updates>['liveInteractionUpdated']> {
    for await (const event of this.subscribe(Updates, { projectId: await this.projectId(), filter }))
      yield event.liveInteractionUpdated;
  }

  /** Bytes that the project already has are not sent again. Put the `referenceString` in an item. */
  async uploadMedia(content: Uint8Array, contentType: string): Promise<ResultOf<typeof MediaFields>> {
    const id = createHash('sha256').update(content).digest('base64url').slice(0, 22);
    const known = (await this.request(FindMedia, { slug: this.project, id })).project?.media;
    if (known) return known;
    const input = { projectId: await this.projectId(), file: new File([Buffer.from(content)], 'media'), contentType };
    return (await this.#session.api.request(Upload, { input }, { repeatable: true })).uploadMedia;
  }

  /** A program that opened the database itself does not end until this is called. */
  close(): Promise<void> {
    return this.#connection.close();
  }
}
