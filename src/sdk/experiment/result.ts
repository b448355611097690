import type { ComparisonData, ExperimentData, RunData } from '../../reports/data.ts';
import { EvalgraphError, notFound } from '../errors.ts';
import { checkGate, type Gate, type GateChoice, type GateResult } from '../gate.ts';
import { graphql } from '../graphql.ts';
import { asReport, type Report, ReportFields } from '../reports.ts';
import type { RescoringOptions } from '../rescoring.ts';
import type { Named, Session } from '../session.ts';

// Not `inspect.custom`, whose declaration would make every user install Node's types.
const INSPECT = Symbol.for('nodejs.util.inspect.custom');

export const CASES_SHOWN = 5;

const Stored = graphql(
  `query ExperimentResult($id: ID!, $width: Int, $color: Boolean) { node(id: $id) { __typename ... on Experiment { report { ...ReportFields } } } }`,
  [ReportFields],
);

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
  /** When it stopped, and what that saved. Undefined unless it stopped early. */
  readonly earlyStop: NonNullable<ExperimentData['earlyStop']> | undefined;
  /** How the conversations ended, and what their user took. Undefined without a simulated user. */
  readonly simulation: NonNullable<ExperimentData['simulation']> | undefined;
  readonly check: GateResult | undefined;
  readonly comparison: ComparisonData | undefined;
  readonly #report: Report<'experiment'>;

  static async load(session: Session, id: string): Promise<ExperimentResult> {
    const { node } = await session.api.request(Stored, { id });
    if (node?.__typename !== 'Experiment') throw notFound('The experiment has been deleted.');
    return new ExperimentResult(asReport(node.report), undefined);
  }

  static async check(
    session: Session,
    candidate: Named,
    gate: Gate,
    options: GateChoice & RescoringOptions,
  ): Promise<ExperimentResult> {
    const { report, result } = await checkGate(session, candidate, gate, {
      ...options,
      cases: CASES_SHOWN,
      forProgram: true,
    });
    return new ExperimentResult(report, result);
  }

  private constructor(report: Report<'experiment'>, check: GateResult | undefined) {
    const stored = report.data.experiment;
    this.#report = report;
    this.id = stored.id;
    this.name = stored.name;
    this.passed = check?.passed;
    this.metrics = Object.fromEntries(stored.runs.map(({ name, summary }) => [name, summary]));
    this.experimentMetrics = Object.fromEntries(stored.experimentMetrics.map(({ name, value }) => [name, value]));
    this.earlyStop = stored.earlyStop?.status === 'STOPPED' ? stored.earlyStop : undefined;
    this.outputs = {
      recorded: stored.outputCount,
      failed: stored.failedOutputCount,
      missing: stored.missingOutputCount - (this.earlyStop?.savedTasks ?? 0),
    };
    this.simulation = stored.simulation ?? undefined;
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
    return this.#report.text;
  }

  toMarkdown(): string {
    return this.#report.markdown;
  }

  /** One element, for a notebook or a page. */
  toHtml(): string {
    return this.#report.html;
  }

  [INSPECT](): string {
    return this.toString();
  }
}
