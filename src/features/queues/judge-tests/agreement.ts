// A judge's verdicts become an experiment on the labelled dataset, so that two judges compare as two applications do.
import { piecesOf } from '../../../base/lists.ts';
import type { Db, Experiment } from '../../../db/client.ts';
import { type ExperimentInput, insertExperiment } from '../../experiments/experiments.ts';
import { recordOutputs } from '../../experiments/record-outputs.ts';
import { type ResultDraft, recordResults } from '../../scoring/record-results.ts';
import type { Verdict } from '../items.ts';

const AT_ONCE = 1_000;

export interface Judgement {
  key: string;
  people: Verdict;
  /** A judge that skipped the item gave no verdict, which agrees with nobody. */
  judge: Verdict | 'skipped' | 'error';
  explanation: string | null;
}

/** Where most answers are good, a judge that passes everything agrees often. The last two metrics show it up. */
const METRICS: [name: string, only?: Verdict][] = [
  ['agreement_with_people'],
  ['agreement_on_passes', 'pass'],
  ['agreement_on_failures', 'fail'],
];

function resultOf({ key, people, judge, explanation }: Judgement, only: Verdict | undefined): ResultDraft {
  const slot = { place: `item ${key}`, itemKey: key, trial: 1 };
  if (only && people !== only) return { ...slot, skip: `People said ${people}.` };
  // As a 0, an error of the old judge would flatter the new one.
  if (judge === 'error') return { ...slot, error: `The judge failed. ${explanation ?? ''}`.trim() };
  const said = judge === 'skipped' ? 'the judge skipped it' : `the judge said ${judge}`;
  return {
    ...slot,
    passed: judge === people,
    explanation: `People said ${people}, and ${said}. ${explanation ?? ''}`.trim(),
  };
}

export async function recordAgreement(tx: Db, input: ExperimentInput, judgements: Judgement[]): Promise<Experiment> {
  const { id } = await insertExperiment(tx, input);
  const outputs = judgements.map(({ key, judge }) => ({ place: `item ${key}`, itemKey: key, trial: 1, output: judge }));
  await recordOutputs(tx, id, () => piecesOf(outputs, AT_ONCE));
  const ofPairs = judgements.some(({ people }) => people !== 'pass' && people !== 'fail');
  // A metric that no label falls under is recorded too, so that the gate says it could not check it.
  for (const [name, only] of METRICS.filter(([, only]) => !(only && ofPairs))) {
    const results = judgements.map((judgement) => resultOf(judgement, only));
    await recordResults(tx, id, { name, source: 'CLIENT', version: '1' }, results);
  }
  return tx.experiment.findUniqueOrThrow({ where: { id } });
}
