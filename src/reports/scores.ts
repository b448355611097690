// What `run` and `score` print.
import type { Block } from './blocks.ts';
import type { CheckData, RunData } from './data.ts';
import { type Client, type FitData, fitReport, NAMING } from './fit.ts';
import { onlyErrorsOf, onlyErrorsReport } from './only-errors.ts';
import { runsReport } from './runs.ts';

export interface Scores {
  /** The candidate comes last. */
  scored: { name: string; runs: RunData[] }[];
  /** Given when nothing was scored. */
  evaluatorFit?: FitData;
  /** No evaluator was named, so the metrics set was used. */
  byDefault: boolean;
  client: Client;
}

/** A gate's report without its comparison, which starts at the first heading, and without its notes on these runs. */
function withoutSkips(report: Block[], runs: RunData[]): Block[] {
  const comparisonAt = report.findIndex(({ kind }) => kind === 'heading');
  return report.slice(0, comparisonAt < 0 ? undefined : comparisonAt).flatMap((block): Block[] => {
    if (block.kind !== 'list') return [block];
    const items = block.items.filter((note) => !runs.some(({ name }) => note.startsWith(`${name} `)));
    return items.length > 0 ? [{ ...block, items }] : [];
  });
}

/** The verdict, then the scores. If there are no scores it says which evaluators fit, in place of skips that nobody asked for. */
export function scoresReport(
  { scored, evaluatorFit, byDefault, client }: Scores,
  gate?: { check: CheckData; blocks: Block[] },
): Block[] {
  const verdict = gate?.blocks ?? [];
  // A gate's report opens with those of the candidate.
  const onlyErrors = onlyErrorsOf(scored.flatMap(({ runs }) => runs)).filter(
    (text) => !gate?.check.onlyErrors.includes(text),
  );
  const report = [
    ...onlyErrorsReport(onlyErrors),
    ...verdict,
    // A baseline has no runs when every metric is pairwise.
    ...scored.flatMap(({ name, runs }) => (runs.length > 0 ? runsReport(name, runs) : [])),
  ];
  const candidate = scored.at(-1);
  if (!candidate || !evaluatorFit) return report;
  const advice = (cause: string): Block[] => fitReport(`Nothing was scored: ${cause}.`, evaluatorFit, NAMING[client]);
  if (!byDefault) return [...report, ...advice('no evaluator applies to these items')];
  // A gate that passes keeps all its notes, since they say what it did not check.
  const kept = gate?.check.passed ? verdict : withoutSkips(verdict, candidate.runs);
  return [...kept, ...advice('no evaluator was named, and none in the metrics set applies to these items')];
}
