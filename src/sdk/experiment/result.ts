import { fixed } from '../../base/words.ts';
import { EvalgraphError, notFound } from '../errors.ts';
import type { GateResult } from '../gate.ts';
import { graphql, type ResultOf } from '../graphql.ts';
import { type Block, excerpt } from '../reports/blocks.ts';
import { checkReport } from '../reports/check.ts';
import { type ComparisonData, type RunData, RunFields } from '../reports/data.ts';
import { type FitData, fitReport, loadFit, NAMING, scoredNothing } from '../reports/fit.ts';
import { renderMarkdown } from '../reports/markdown.ts';
import { onlyErrorsOf, onlyErrorsReport } from '../reports/only-errors.ts';
import { runsReport } from '../reports/runs.ts';
import { renderText } from '../reports/terminal.ts';
import type { Session } from '../session.ts';

// Not `inspect.custom`, whose declaration would make every user install Node's types.
const INSPECT = Symbol.for('nodejs.util.inspect.custom');

export const CASES_SHOWN = 5;

const Stored = graphql(
  `query ExperimentResult($id: ID!) {
    node(id: $id) { __typename ... on Experiment {
      id name outputCount failedOutputCount missingOutputCount experimentMetrics { name value } runs { ...RunFields }
      failures: outputs(first: 3, filter: { status: [FAILED] }) { nodes { item { key } error } }
    } }
  }`,
  [RunFields],
);

type StoredExperiment = Extract<ResultOf<typeof Stored>['node'], { __typename: 'Experiment' }>;

/** Prints as a report, and holds the figures to assert on. */
export class ExperimentResult {
  readonly id: string;
  readonly name: string;
  /** Whether the gate passed. Undefined when there was neither a policy nor a baseline. */
  readonly passed: boolean | undefined;
  /** Each metric's summary, by name. */
  readonly metrics: Record<string, RunData['summary']>;
  /** What run evaluators computed, and whatever else was logged. */
  readonly experimentMetrics: Record<string, number>;
  readonly outputs: { recorded: number; failed: number; missing: number };
  readonly check: GateResult | undefined;
  readonly comparison: ComparisonData | undefined;
  readonly #stored: StoredExperiment;
  readonly #fit: FitData | undefined;

  static async load(session: Session, id: string, check?: GateResult): Promise<ExperimentResult> {
    const { node } = await session.api.request(Stored, { id });
    if (node?.__typename !== 'Experiment') throw notFound('The experiment has been deleted.');
    // A run with no evaluator may only mean to record outputs, so it gets advice only if its gate failed.
    const wantedScores = node.runs.length > 0 || check?.passed === false;
    const fit = wantedScores && scoredNothing(node.runs) ? await loadFit(session, node) : undefined;
    return new ExperimentResult(node, check, fit);
  }

  private constructor(stored: StoredExperiment, check: GateResult | undefined, fit: FitData | undefined) {
    this.#fit = fit;
    this.#stored = stored;
    this.id = stored.id;
    this.name = stored.name;
    this.passed = check?.passed;
    this.metrics = Object.fromEntries(stored.runs.map(({ name, summary }) => [name, summary]));
    this.experimentMetrics = Object.fromEntries(stored.experimentMetrics.map(({ name, value }) => [name, value]));
    this.outputs = {
      recorded: stored.outputCount,
      failed: stored.failedOutputCount,
      missing: stored.missingOutputCount,
    };
    this.check = check;
    this.comparison = check?.comparison ?? undefined;
  }

  /** Throws, with the report as its message, unless there was a gate and it passed. */
  assertPassed(): void {
    if (this.passed) return;
    throw new EvalgraphError(
      'GATE_FAILED',
      this.check ? this.toString() : 'Nothing was checked. Give a policy or a baseline.',
    );
  }

  toString(): string {
    return renderText(this.#report());
  }

  toMarkdown(): string {
    return renderMarkdown(this.#report());
  }

  [INSPECT](): string {
    return this.toString();
  }

  #report(): Block[] {
    const { name, runs, failures, experimentMetrics } = this.#stored;
    const items = [
      ...experimentMetrics.slice(0, 20).map((metric) => `${metric.name} is ${fixed(metric.value)}`),
      ...failures.nodes.map(
        ({ item, error }) => `The task failed on ${item.key}: ${excerpt(error ?? 'it returned nothing.')}`,
      ),
    ];
    return [
      ...(this.check ? checkReport(this.check, CASES_SHOWN) : onlyErrorsReport(onlyErrorsOf(runs))),
      ...runsReport(name, runs),
      ...(this.#fit ? fitReport('No evaluator has scored these items.', this.#fit, NAMING.sdk) : []),
      ...(items.length > 0 ? [{ kind: 'list' as const, items }] : []),
    ];
  }
}
