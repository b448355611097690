// Judges an arena's matches in this process, once its models have answered.
import type { JsonObject } from '../../base/json.ts';
import { groupBy } from '../../base/lists.ts';
import { evaluate, type ReadyEvaluator } from '../../evaluation/evaluate.ts';
import { baselineSideOf } from '../../evaluation/pairwise.ts';
import type { Pin } from '../../evaluation/pin.ts';
import { type OutputContent, type Subject, subjectOf } from '../../evaluation/sample.ts';
import { HEAD_TO_HEAD, matchesOf } from '../../runner/arena/matches.ts';
import { Outbox } from '../../runner/outbox.ts';
import { type ResultInput, resultInputOf } from '../../runner/results.ts';
import { runEach } from '../../runner/run-each.ts';
import { saveResults } from '../../sdk/experiment/saving.ts';
import { graphql } from '../../sdk/graphql.ts';
import type { Session } from '../../sdk/session.ts';
import { storedCases } from './stored.ts';

const Entries = graphql(`
  query MatchedEntries($id: ID!) {
    node(id: $id) { __typename ... on Arena { entries { key experiment { id missingOutputCount } } } }
  }
`);

interface Match {
  experimentId: string;
  baselineId: string;
  keys: { candidate: string; baseline: string };
}

/** The matches of the models that made all their calls. One that stopped early is not ranked. */
async function loadMatches({ api }: Session, id: string): Promise<Match[]> {
  const { node } = await api.request(Entries, { id });
  const entries = node?.__typename === 'Arena' ? node.entries : [];
  return matchesOf(entries.filter(({ experiment }) => experiment.missingOutputCount === 0)).map(
    ({ baseline, candidate }) => ({
      experimentId: candidate.experiment.id,
      baselineId: baseline.experiment.id,
      keys: { candidate: candidate.key, baseline: baseline.key },
    }),
  );
}

/** Case by case, so that all the matches advance together. */
async function* comparisonsOf(
  session: Session,
  id: string,
  matches: Match[],
): AsyncGenerator<{ match: Match; subject: Subject }> {
  for await (const { item, cells } of storedCases(session, id)) {
    const testCase = { ...item, metadata: item.metadata as JsonObject | null };
    for (const [trial, ofTrial] of groupBy(cells, (cell) => cell.trial)) {
      const answers = new Map(
        ofTrial.filter(({ output }) => output.status === 'OK').map((cell) => [cell.key, cell.output]),
      );
      for (const match of matches) {
        const own = answers.get(match.keys.candidate);
        const other = answers.get(match.keys.baseline);
        if (!own || !other) continue;
        const baseline = baselineSideOf('OK', other.output);
        yield { match, subject: { ...subjectOf(testCase, own as OutputContent, trial), baseline } };
      }
    }
  }
}

interface Judging {
  pin: Pin;
  evaluator: ReadyEvaluator;
  concurrency: number;
  /** No more comparisons begin once it fires. */
  signal: AbortSignal;
  /** Breaks off those that are under way. */
  abortSignal: AbortSignal;
  onJudged(): void;
}

/** Gives the reason if the evaluator cannot go on. On a resumed arena, the cache answers what was judged before. */
export async function judgeMatches(session: Session, id: string, judging: Judging): Promise<string | undefined> {
  const { pin, evaluator, concurrency, abortSignal } = judging;
  const config = { kind: pin.kind, options: pin.config, model: pin.judgeModel ?? pin.embeddingModel };
  const settings = { name: HEAD_TO_HEAD, version: pin.pluginVersion, config, pairwise: true, forComparison: true };
  const outbox = new Outbox<{ match: Match; result: ResultInput }>(async (batch) => {
    for (const [{ experimentId, baselineId }, entries] of groupBy(batch, ({ match }) => match)) {
      const results = entries.map(({ result }) => result);
      await saveResults(session.api, { ...settings, experimentId, baselineId, results });
    }
  });
  const halt = new AbortController();
  const signal = AbortSignal.any([judging.signal, halt.signal]);
  const comparisons = comparisonsOf(session, id, await loadMatches(session, id));

  await runEach(comparisons, { concurrency, signal }, async ({ match, subject }) => {
    await outbox.ready();
    const results = await evaluate([evaluator], [subject], abortSignal).catch((error: unknown) =>
      abortSignal.aborted ? [] : Promise.reject(error),
    );
    const [result] = results.flat();
    if (!result) return;
    if (result.status === 'HALTED') return halt.abort(result.explanation);
    const input = resultInputOf(subject.sample.key, subject.sample.trial, result);
    const cost = result.status === 'SCORED' && result.costUsd != null && { judge_cost_usd: result.costUsd };
    outbox.add({ match, result: cost ? { ...input, metadata: { ...input.metadata, ...cost } } : input });
    judging.onJudged();
  }).finally(() => outbox.flush());
  return halt.signal.reason;
}
