// Asks the server for a release check.
import { existsSync } from 'node:fs';
import type { JsonObject } from '../base/json.ts';
import { readText } from '../formats/local-file.ts';
import type { CheckData } from '../reports/data.ts';
import { EvalgraphError } from './errors.ts';
import { graphql, type ResultOf, type SchemaType } from './graphql.ts';
import { asReport, type Layout, type Report, ReportFields } from './reports.ts';
import { type Rescored, type RescoringOptions, rescoreForCheck } from './rescoring.ts';
import type { Named, Session } from './session.ts';

export interface GateChoice {
  /** Its rules, its YAML, a file, or a saved policy's name. `regression: {}` unless given. */
  policy?: string | JsonObject;
  /** An alias or an experiment. */
  baseline?: string;
  /** Fails while the alias is not set, instead of leaving out the rules that need it. */
  requireBaseline?: boolean;
  /** An alias to move to the candidate if it passes. */
  promote?: string;
  /** Keeps the decision, with its evidence. */
  record?: boolean;
  note?: string;
  /** Scores the stored outputs again even with evaluators that call a model, when the baseline's do not match. */
  rescoreJudges?: boolean;
}

export type GateResult = CheckData &
  Pick<Rescored, 'rescored'> & {
    decision?: { id: string; promotedAlias: string | null };
  };

const Plan = graphql(`
  query PlanGate($input: PlanGateInput!) { planGate(input: $input) { policy policyId baselineId baselineAlias withoutBaseline promote } }
`);
const CheckReport = graphql(
  `fragment CheckReport on ReleaseCheck {
    report(cases: $cases, groupBy: $groupBy, notes: $notes, promote: $promote, scores: $scores) @skip(if: $forProgram) {
      ...ReportFields junit gate { markdown }
    }
    experimentReport(cases: $cases, notes: $notes, promote: $promote) @include(if: $forProgram) {
      ...ReportFields junit gate { markdown }
    }
  }`,
  [ReportFields],
);
const Check = graphql(
  `query Check($id: ID!, $policy: String!, $baselineId: ID, $baselineAlias: String, $withoutBaseline: WithoutBaseline,
    $cases: Int!, $groupBy: String, $notes: [String!], $promote: String, $scores: ScoresReportInput, $forProgram: Boolean!, $width: Int, $color: Boolean) {
    node(id: $id) {
      __typename
      ... on Experiment {
        releaseCheck(policy: $policy, baselineId: $baselineId, baselineAlias: $baselineAlias, withoutBaseline: $withoutBaseline) { ...CheckReport }
      }
    }
  }`,
  [CheckReport],
);
const Decide = graphql(
  `mutation Decide($input: RecordReleaseDecisionInput!,
    $cases: Int!, $groupBy: String, $notes: [String!], $promote: String, $scores: ScoresReportInput, $forProgram: Boolean!, $width: Int, $color: Boolean) {
    recordReleaseDecision(input: $input) { decision { id promotedAlias } check { ...CheckReport } }
  }`,
  [CheckReport],
);

export type Gate = ResultOf<typeof Plan>['planGate'];

/** The server knows a policy's lines, but not its file. */
export const namingPolicy =
  (name: string | undefined) =>
  (error: unknown): never => {
    if (!(error instanceof EvalgraphError)) throw error;
    throw new EvalgraphError(
      error.code,
      error.message.replace(/^policy(?=[,:])/gm, () => name ?? 'the default policy'),
    );
  };

/** A policy is a block of rules, its YAML, the path of a file, or the name of a saved one. */
async function policyOf(
  reference: GateChoice['policy'],
): Promise<Pick<SchemaType<'PlanGateInput'>, 'policy' | 'policyFile' | 'policyName'>> {
  if (reference === undefined) return {};
  if (typeof reference !== 'string') return { policy: JSON.stringify(reference, null, 1) };
  if (/:\s/.test(reference) && !existsSync(reference)) return { policy: reference };
  const isFile = existsSync(reference) || /[\\/]|\.(ya?ml|json)$/i.test(reference);
  return isFile ? { policy: await readText(reference), policyFile: reference } : { policyName: reference };
}

/** Checks all that can be checked before any work is done. `metrics` are those that will be scored, if known. */
export async function planGate(session: Session, choice: GateChoice, metrics?: string[]): Promise<Gate> {
  const { baseline, promote, requireBaseline } = choice;
  if (baseline !== undefined) session.requireStoredData('baseline');
  if (promote !== undefined) session.requireStoredData('promote');
  const input = {
    projectSlug: session.slug,
    ...(await policyOf(choice.policy)),
    baseline,
    promote,
    requireBaseline,
    metrics,
  };
  return (await session.api.request(Plan, { input })).planGate;
}

interface CheckOptions extends GateChoice, Layout {
  cases: number;
  groupBy?: string;
  /** Runs to show below the verdict. */
  scores?: SchemaType<'ScoresReportInput'>;
  /** The report goes on with the candidate's, as `ExperimentResult` prints it. */
  forProgram?: boolean;
}

export interface CheckedGate {
  result: GateResult;
  report: Report<'experiment' | 'runs' | 'evaluatorFit'>;
  /** The check alone, as files. */
  files: { markdown: string; junit: string };
}

async function requestCheck(
  { api }: Session,
  { id }: Named,
  { policy, policyId, promote: alias, ...baseline }: Gate,
  options: CheckOptions & { notes: string[] },
): Promise<{ check: ResultOf<typeof CheckReport> | undefined; decision?: GateResult['decision'] }> {
  const { promote, record, note, cases, groupBy, notes, scores, forProgram = false, width, color } = options;
  const shown = { cases, groupBy, notes, promote, scores, forProgram, width, color };
  if (promote === undefined && !record && note === undefined) {
    const { node } = await api.request(Check, { id, policy, ...baseline, ...shown });
    return { check: node?.__typename === 'Experiment' ? node.releaseCheck : undefined };
  }
  const input = {
    experimentId: id,
    ...(policyId ? { policyId } : { policy }),
    ...baseline,
    promote: alias,
    note,
  };
  return (await api.request(Decide, { input, ...shown })).recordReleaseDecision;
}

/** Makes the two sides comparable where it may, then checks the candidate. */
export async function checkGate(
  session: Session,
  candidate: Named,
  gate: Gate,
  options: CheckOptions & RescoringOptions,
): Promise<CheckedGate> {
  const { baselineId, baselineAlias } = gate;
  const { rescored, notes } = await rescoreForCheck(session, candidate, { baselineId, baselineAlias }, options);
  const { check, decision } = await requestCheck(session, candidate, gate, { ...options, notes });
  const written = check?.report ?? check?.experimentReport;
  if (!written?.gate || written.junit === null)
    throw new EvalgraphError('NOT_FOUND', 'The experiment was deleted before it could be checked.');
  const report = asReport<'check' | 'experiment' | 'runs' | 'evaluatorFit'>(written);
  return {
    result: { ...report.data.check, ...(decision && { decision }), rescored },
    report,
    files: { markdown: written.gate.markdown, junit: written.junit },
  };
}
