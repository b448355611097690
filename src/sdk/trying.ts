// Trying an evaluator on one sample.
import { badInput } from './errors.ts';
import { graphql, type ResultOf, type SchemaType } from './graphql.ts';
import { type Definition, planMetrics, type Spending } from './metrics.ts';
import type { Session } from './session.ts';

/** A typed sample, one of an experiment's outputs, or a trace, a span or a session. */
export type TrySubject =
  | { sample: SchemaType<'SampleInput'> }
  | { experiment: string; item: string; trial?: number; baseline?: string }
  | { traceId: string; spanId?: string }
  | { sessionId: string };

/** The name of a saved evaluator, a spec, or a kind with its config. */
export type TriedChoice = string | Pick<Definition, 'kind' | 'config' | 'threshold'>;

const FindProject = graphql(`query ProjectToTryIn($slug: String!) { project(slug: $slug) { id } }`);
const Try = graphql(`
  mutation TryEvaluator($input: TryEvaluatorInput!) {
    tryEvaluator(input: $input) {
      status score passed missing label explanation metrics { name value } metadata durationMs
      kind version sourceHash config warnings judgeModel modelCalls cachedCalls costUsd
    }
  }
`);

export type Tried = ResultOf<typeof Try>['tryEvaluator'];

async function targetOf(session: Session, subject: TrySubject): Promise<SchemaType<'TryEvaluatorInput'>> {
  if ('sample' in subject) return { sample: subject.sample };
  if ('experiment' in subject) {
    const { id: experimentId } = await session.experiment(subject.experiment);
    const baseline =
      subject.baseline === undefined ? undefined : await session.experiment(subject.baseline, 'baseline');
    return { output: { experimentId, itemKey: subject.item, trial: subject.trial, baselineId: baseline?.id } };
  }
  if ('traceId' in subject) return { trace: { traceId: subject.traceId, spanId: subject.spanId } };
  if ('sessionId' in subject) return { trace: { sessionId: subject.sessionId } };
  throw badInput('Say what to try it on: { sample }, { experiment, item }, { traceId } or { sessionId }.');
}

/** Writes nothing, not even the project. */
export async function tryEvaluator(
  session: Session,
  evaluator: TriedChoice,
  subject: TrySubject,
  { maxCostUsd, bypassCache }: Spending = {},
): Promise<Tried> {
  const { api, slug } = session;
  const [planned] = (await planMetrics(session, { evaluators: [evaluator] })).evaluators;
  if (!planned) throw badInput('Name an evaluator to try.');
  const { id, kind, config, threshold } = planned;
  if ((await session.ownPlugins?.())?.localKinds.includes(kind))
    throw badInput(
      `The server at ${api.url} does not have this code of ${kind}. Try it without the server's URL, or with another --data folder.`,
    );
  const chosen = id ? { evaluatorId: id } : { kind, config, threshold };
  const { project } = await api.request(FindProject, { slug });
  // Without a project, this says that there is none.
  if (!('sample' in subject)) await session.found(project, 'EXPERIMENT', 'any');
  const input = { ...chosen, ...(await targetOf(session, subject)), projectId: project?.id, maxCostUsd, bypassCache };
  return (await api.request(Try, { input })).tryEvaluator;
}
