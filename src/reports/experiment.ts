// What a program prints of an experiment that it ran.
import { fixed } from '../base/words.ts';
import { type Block, excerpt } from './blocks.ts';
import type { ExperimentData } from './data.ts';
import { type Client, type FitData, fitReport, NAMING } from './fit.ts';
import { onlyErrorsOf, onlyErrorsReport } from './only-errors.ts';
import { runsReport } from './runs.ts';
import { simulationLines } from './simulation.ts';

const FIGURES_SHOWN = 20;

/** `verdict` is the report of its release check, if it had one. */
export function experimentReport(
  { name, runs, failures, experimentMetrics, simulation, earlyStop }: ExperimentData,
  { verdict, evaluatorFit, client }: { verdict?: Block[]; evaluatorFit?: FitData; client: Client },
): Block[] {
  const items = [
    // A verdict says this itself.
    ...(earlyStop?.summary && !verdict ? [earlyStop.summary] : []),
    ...experimentMetrics.slice(0, FIGURES_SHOWN).map((metric) => `${metric.name} is ${fixed(metric.value)}`),
    ...simulationLines(simulation),
    ...failures.nodes.map(
      ({ item, error }) => `The task failed on ${item.key}: ${excerpt(error ?? 'it returned nothing.')}`,
    ),
  ];
  return [
    ...(verdict ?? onlyErrorsReport(onlyErrorsOf(runs))),
    ...runsReport(name, runs),
    ...(evaluatorFit ? fitReport('No evaluator has scored these items.', evaluatorFit, NAMING[client]) : []),
    ...(items.length > 0 ? [{ kind: 'list' as const, items }] : []),
  ];
}
