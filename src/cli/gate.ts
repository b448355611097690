// What `check` and `run` share.
import { existsSync } from 'node:fs';
import type { Command } from 'commander';
import { quoted } from '../base/words.ts';
import { readText } from '../formats/local-file.ts';
import { EvalgraphError } from '../sdk/errors.ts';
import { graphql, type SchemaType } from '../sdk/graphql.ts';
import type { Block } from '../sdk/reports/blocks.ts';
import { checkReport } from '../sdk/reports/check.ts';
import { type CheckData, CheckFields, type ComparisonData, comparisonVariables } from '../sdk/reports/data.ts';
import { EXIT } from './exit.ts';
import { prepareToWrite, writeWhole } from './files.ts';
import { wholeNumber } from './options.ts';
import { notice } from './output.ts';
import type { Named, Session } from './session.ts';
import { versioned } from './values.ts';

export interface ReportOptions {
  cases: number;
  groupBy?: string;
}

export interface GateOptions extends ReportOptions {
  policy?: string;
  baseline?: string;
  requireBaseline?: boolean;
  promote?: string;
  record?: boolean;
  note?: string;
  markdown?: string;
  junit?: string;
  jsonFile?: string;
}

export const withReport = (command: Command): Command =>
  command
    .option('--cases <n>', 'how many of the cases that got worse to show', wholeNumber(0, 1000), 5)
    .option('--group-by <field>', 'also show the changes by "tags" or a metadata field');

/** A warning and no error, since the verdict stands and may have been recorded. */
export function warnOfNoGroups(comparison: ComparisonData | null, { groupBy }: ReportOptions): void {
  const groups = comparison?.groups ?? [];
  if (groupBy === undefined || groups.length === 0 || groups.some(({ group }) => group !== '(none)')) return;
  const what = groupBy === 'tags' ? 'a tag' : `the metadata field ${quoted(groupBy)}`;
  notice(`warning: --group-by: no item that was compared has ${what}.`);
}

export const withGate = (command: Command): Command =>
  withReport(command.optionsGroup('The gate:'))
    .option('--policy <file or name>', 'a YAML file, or a saved policy; "regression: {}" unless given')
    .option('--baseline <name>', 'an alias or an experiment to compare with')
    .option('--require-baseline', 'fail when the alias is not set, instead of leaving out the rules that need it')
    .option('--promote <alias>', 'move this alias to the candidate if it passes; implies --record')
    .option('--record', 'keep the decision, with its evidence')
    .option('--note <text>', 'a note on the recorded decision')
    .option('--markdown <file>', 'write the report for a pull request')
    .option('--junit <file>', 'write the checks as JUnit XML')
    .option('--json-file <file>', 'write the report as JSON')
    .optionsGroup('Options:');

const FindPolicy = graphql(`
  query FindPolicy($slug: String!, $name: String!, $version: Int) { project(slug: $slug) { releasePolicy(name: $name, version: $version) { id source } } }
`);
const ValidatePolicy = graphql(
  `query ValidatePolicy($policy: String!, $metrics: [String!]) { validatePolicy(policy: $policy, metrics: $metrics) }`,
);
const Check = graphql(
  `query Check($id: ID!, $policy: String!, $baselineId: ID, $baselineAlias: String, $withoutBaseline: WithoutBaseline, $cases: Int!, $groupBy: String!, $grouped: Boolean!) {
    node(id: $id) {
      __typename
      ... on Experiment {
        releaseCheck(policy: $policy, baselineId: $baselineId, baselineAlias: $baselineAlias, withoutBaseline: $withoutBaseline) { ...CheckFields }
      }
    }
  }`,
  [CheckFields],
);
const Decide = graphql(
  `mutation Decide($input: RecordReleaseDecisionInput!, $cases: Int!, $groupBy: String!, $grouped: Boolean!) {
    recordReleaseDecision(input: $input) { decision { id promotedAlias } check { ...CheckFields } }
  }`,
  [CheckFields],
);

type Baseline = Pick<SchemaType<'RecordReleaseDecisionInput'>, 'baselineId' | 'baselineAlias' | 'withoutBaseline'>;

export interface Gate {
  policy: { id?: string; source: string };
  baseline: Baseline;
}

export interface Verdict {
  data: CheckData & { decision?: { id: string; promotedAlias: string | null } };
  report: Block[];
}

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

async function findPolicy(session: Session, reference: string | undefined): Promise<Gate['policy']> {
  if (reference === undefined) return { source: 'regression: {}' };
  if (existsSync(reference) || /[\\/]|\.(ya?ml|json)$/i.test(reference)) return { source: await readText(reference) };
  const { project } = await session.api.request(FindPolicy, { slug: session.slug, ...versioned(reference) });
  return session.found(project?.releasePolicy, 'policy', reference);
}

/** An alias may be unset on a pipeline's first run, but only one that is clearly meant: a mistyped name must not switch rules off. */
async function findBaseline(session: Session, { baseline, promote, requireBaseline }: GateOptions): Promise<Baseline> {
  const strict = { withoutBaseline: requireBaseline ? 'FAIL' : 'ERROR' } as const;
  if (baseline === undefined) return strict;
  const alias = baseline.replace(/^alias:/, '');
  const { named, aliased } = await session.lookUp(baseline);
  if (aliased || alias !== baseline || alias === promote || (requireBaseline && !named)) {
    return { baselineAlias: alias, withoutBaseline: requireBaseline ? 'FAIL' : 'SKIP' };
  }
  return { baselineId: (await session.found(named, 'experiment', baseline)).id, ...strict };
}

/** Checks all that can be checked before any work is done. `metrics` are those that will be scored, if known. */
export async function prepareGate(session: Session, options: GateOptions, metrics?: string[]): Promise<Gate> {
  for (const path of [options.markdown, options.junit, options.jsonFile]) if (path) await prepareToWrite(path);
  const policy = await findPolicy(session, options.policy);
  await session.api.request(ValidatePolicy, { policy: policy.source, metrics }).catch(namingPolicy(options.policy));
  return { policy, baseline: await findBaseline(session, options) };
}

async function judge(
  { api }: Session,
  { id }: Named,
  { policy, baseline }: Gate,
  options: GateOptions,
): Promise<Verdict['data']> {
  const { promote, record, note } = options;
  const shown = comparisonVariables(options.cases, options.groupBy);
  if (promote === undefined && !record && note === undefined) {
    const { node } = await api.request(Check, { id, policy: policy.source, ...baseline, ...shown });
    if (node?.__typename === 'Experiment') return node.releaseCheck;
    throw new EvalgraphError('NOT_FOUND', 'The experiment was deleted before it could be checked.');
  }
  const input = {
    experimentId: id,
    ...(policy.id ? { policyId: policy.id } : { policy: policy.source }),
    ...baseline,
    promote: promote?.replace(/^alias:/, ''),
    note,
  };
  const { check, decision } = (await api.request(Decide, { input, ...shown })).recordReleaseDecision;
  return { ...check, decision };
}

/** Runs the check, writes the report files and sets the exit code. */
export async function passGate(session: Session, candidate: Named, gate: Gate, options: GateOptions): Promise<Verdict> {
  const { promote, markdown, junit, jsonFile } = options;
  const data = await judge(session, candidate, gate, options).catch(namingPolicy(options.policy));
  warnOfNoGroups(data.comparison, options);
  const outcome =
    promote === undefined
      ? []
      : [data.passed ? `${promote} now points at ${candidate.name}.` : `${promote} was not moved.`];
  const report = checkReport(data, options.cases, outcome);
  if (markdown) await writeWhole(markdown, [(await import('../sdk/reports/markdown.ts')).renderMarkdown(report)]);
  if (jsonFile) await writeWhole(jsonFile, [`${JSON.stringify(data, null, 2)}\n`]);
  if (junit) {
    const [{ renderJunit }, { renderText }] = await Promise.all([
      import('../sdk/reports/junit.ts'),
      import('../sdk/reports/terminal.ts'),
    ]);
    await writeWhole(junit, [renderJunit(data, renderText(report))]);
  }
  if (!data.passed) process.exitCode = EXIT.gateFailed;
  return { data, report };
}
