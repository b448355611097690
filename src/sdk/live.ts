// Scoring traces, spans, sessions and interactions on request, and auditing an experiment's results.
import { setTimeout as sleep } from 'node:timers/promises';
import { quoted } from '../base/words.ts';
import { notFound } from './errors.ts';
import { graphql, type ResultOf, type SchemaType } from './graphql.ts';
import type { Session } from './session.ts';

const POLL_MS = 500;

export interface LiveRequest extends Omit<SchemaType<'ScoreLiveInput'>, 'projectId' | 'metricsSetId'> {
  /** NAME, or NAME@VERSION. */
  metricsSet?: string;
  /** Stops the waiting. The scoring goes on. */
  signal?: AbortSignal;
}

const Scored = graphql(`
  fragment Scored on LiveInteraction {
    id subject traceId spanId sessionId judgeStatus results { name status explanation score { id value passed } }
  }
`);
const ScoreLive = graphql(`mutation ScoreLive($input: ScoreLiveInput!) { scoreLive(input: $input) { id } }`);
const ReadScored = graphql(`query ReadScored($id: ID!) { node(id: $id) { __typename ...Scored } }`, [Scored]);

export type ScoredInteraction = ResultOf<typeof Scored>;

export async function scoreLive(session: Session, request: LiveRequest): Promise<ScoredInteraction[]> {
  const { api } = session;
  const { metricsSet, signal, ...subjects } = request;
  const metricsSetId = metricsSet === undefined ? undefined : (await session.resolve('METRICS_SET', metricsSet)).id;
  const input = { ...subjects, metricsSetId, projectId: await session.projectId() };
  const queued = (await api.request(ScoreLive, { input }, { repeatable: true })).scoreLive;

  async function whenScored(id: string): Promise<ScoredInteraction> {
    for (; ; await sleep(POLL_MS, undefined, { signal })) {
      const { node } = await api.request(ReadScored, { id });
      if (node?.__typename !== 'LiveInteraction')
        throw notFound('An interaction was deleted while it was being scored.');
      if (node.judgeStatus === 'SCORED' || node.judgeStatus === 'ERROR') return node;
    }
  }
  const scored: ScoredInteraction[] = [];
  for (const { id } of queued) scored.push(await whenScored(id));
  return scored;
}

const Runs = graphql(
  `query RunsToAudit($id: ID!) { node(id: $id) { __typename ... on Experiment { runs { id name } } } }`,
);
const CreateAudit = graphql(`mutation AuditRun($input: CreateAuditInput!) { createAudit(input: $input) { id } }`);

export async function auditMetric(
  session: Session,
  experiment: string,
  metric: string,
  size?: number,
): Promise<{ id: string; url: string }> {
  const { api, slug } = session;
  const { node } = await api.request(Runs, { id: (await session.experiment(experiment)).id });
  const run = node?.__typename === 'Experiment' ? node.runs.find(({ name }) => name === metric) : undefined;
  if (!run) throw notFound(`The experiment ${quoted(experiment)} has not been scored on ${quoted(metric)}.`);
  const input = { projectId: await session.projectId(), runId: run.id, size };
  const { id } = (await api.request(CreateAudit, { input })).createAudit;
  return { id, url: `${api.url}/p/${slug}/live/audits/${id}` };
}
