// A comparison's verdict in one sentence. Many people read nothing else, so a measure that moved is in it too.
import { counted, figure, listed } from '../../base/words.ts';
import type { Db } from '../../db/client.ts';
import type { Comparison } from './compare.ts';
import { gapsOf } from './gaps.ts';
import { compareMeasures, type MeasureComparison } from './measures.ts';
import type { ComparisonStatus } from './pairs.ts';

const MEASURES_NAMED = 3;

export interface Headline {
  status: ComparisonStatus;
  text: string;
}

export const UNDECIDED: ComparisonStatus[] = ['INSUFFICIENT_N', 'CONFIG_MISMATCH', 'UNAVAILABLE'];

interface Named {
  name: string;
  status: ComparisonStatus;
}

interface Findings {
  candidate: string;
  baseline: string;
  metrics: Named[];
  /** These decide only where no metric got worse. */
  measures: Named[];
  /** Follows a verdict that only measures decided. */
  ofMeasuresAlone?: string;
  /** Follows any verdict. */
  rest: string;
}

const having = (findings: Named[], ...statuses: ComparisonStatus[]): string[] =>
  findings.filter(({ status }) => statuses.includes(status)).map(({ name }) => name);

function firstFew(measures: Named[], status: ComparisonStatus): string[] {
  const names = having(measures, status);
  const more = names.length - MEASURES_NAMED;
  return more > 0 ? [...names.slice(0, MEASURES_NAMED), counted(more, 'more measure')] : names;
}

const clause = (lead: string, names: string[]): string => (names.length > 0 ? `${lead} ${listed(names)}` : '');

/** The words of every verdict, on experiments and on production traffic. */
export function headlineFrom({
  candidate,
  baseline,
  metrics,
  measures,
  ofMeasuresAlone = '',
  rest,
}: Findings): Headline {
  const says = (status: ComparisonStatus, ...parts: string[]): Headline => ({
    status,
    text: `${candidate} ${parts.join('')}${rest}.`,
  });
  const than = (way: string, names: string[]): string => `is ${way} than ${baseline} on ${listed(names)}`;

  const worseScores = having(metrics, 'REGRESSION');
  const betterScores = having(metrics, 'IMPROVED');
  if (worseScores.length > 0)
    return says('REGRESSION', than('worse', worseScores), clause(', but better on', betterScores));
  if (having(metrics, 'IMPROVED', 'UNCHANGED').length === 0)
    return { status: 'UNAVAILABLE', text: `${candidate} cannot be compared with ${baseline} on any metric.` };

  const worse = firstFew(measures, 'REGRESSION');
  const changed = firstFew(measures, 'CHANGED');
  const differs = clause(', and differs on', changed);
  if (betterScores.length > 0) {
    const status = worse.length > 0 ? 'CHANGED' : 'IMPROVED';
    return says(status, than('better', betterScores), clause(', but worse on', worse), differs);
  }

  const better = firstFew(measures, 'IMPROVED');
  if (worse.length > 0)
    return says('REGRESSION', than('worse', worse), clause(', but better on', better), differs, ofMeasuresAlone);
  if (better.length > 0) return says('IMPROVED', than('better', better), differs, ofMeasuresAlone);
  if (changed.length > 0) return says('CHANGED', clause(`differs from ${baseline} on`, changed), ofMeasuresAlone);
  return says('UNCHANGED', `shows no clear change from ${baseline}`);
}

const withMeans = ({ metric, name, status, statistics }: MeasureComparison): Named[] =>
  statistics
    ? [
        {
          status,
          name: `${metric}'s ${name} (${figure(statistics.baselineMean)} to ${figure(statistics.candidateMean)})`,
        },
      ]
    : [];

export async function headlineOf(db: Db, comparison: Comparison): Promise<Headline> {
  const { candidate, baseline, metrics } = comparison;
  const undecided = having(metrics, ...UNDECIDED).length;
  // Measures are costly to compare, so they are left alone when the metrics settle the sentence.
  const settled = having(metrics, 'REGRESSION').length > 0 || undecided === metrics.length;
  return headlineFrom({
    candidate: candidate.name,
    baseline: baseline.name,
    metrics,
    measures: settled ? [] : (await compareMeasures(db, comparison)).flatMap(withMeans),
    ofMeasuresAlone: ', with no clear change in its scores',
    rest: [
      undecided > 0 ? `; ${counted(undecided, 'metric')} could not be compared` : '',
      comparison.method.stopped ? '; not all items were scored, because of an early stop' : '',
      ...(await gapsOf(db, comparison)).map((gap) => `; ${gap}`),
    ].join(''),
  });
}
