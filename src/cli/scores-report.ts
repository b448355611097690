// What `run` and `score` print.
import type { MetricPlan } from '../sdk/metrics.ts';
import type { Block } from '../sdk/reports/blocks.ts';
import type { RunData } from '../sdk/reports/data.ts';
import { type FitData, fitReport, loadFit, NAMING, scoredNothing } from '../sdk/reports/fit.ts';
import { onlyErrorsOf, onlyErrorsReport } from '../sdk/reports/only-errors.ts';
import { runsReport } from '../sdk/reports/runs.ts';
import type { Named, Session } from '../sdk/session.ts';
import type { GateReport } from './gate.ts';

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
export async function scoresReport(
  session: Session,
  plan: MetricPlan,
  scored: (Named & { runs: RunData[] })[],
  gate?: GateReport,
): Promise<{ report: Block[]; evaluatorFit?: FitData }> {
  const verdict = gate?.report ?? [];
  // A gate's report opens with those of the candidate.
  const onlyErrors = onlyErrorsOf(scored.flatMap(({ runs }) => runs)).filter(
    (text) => !gate?.data.onlyErrors.includes(text),
  );
  const report = [
    ...onlyErrorsReport(onlyErrors),
    ...verdict,
    ...scored.flatMap(({ name, runs }) => runsReport(name, runs)),
  ];
  const candidate = scored.at(-1);
  if (!candidate || !scored.every(({ runs }) => scoredNothing(runs))) return { report };
  const evaluatorFit = await loadFit(session, candidate);
  if (!evaluatorFit) return { report };
  const advice = (cause: string): Block[] => fitReport(`Nothing was scored: ${cause}.`, evaluatorFit, NAMING.cli);
  if (plan.names.length > 0)
    return { evaluatorFit, report: [...report, ...advice('no evaluator applies to these items')] };
  // A gate that passes keeps all its notes, since they say what it did not check.
  const kept = gate?.data.passed ? verdict : withoutSkips(verdict, candidate.runs);
  const cause = 'no evaluator was named, and none in the metrics set applies to these items';
  return { evaluatorFit, report: [...kept, ...advice(cause)] };
}
