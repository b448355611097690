// What `check` and `run` share.

import type { Command } from 'commander';
import { quoted } from '../base/words.ts';
import type { ComparisonData } from '../reports/data.ts';
import { type CheckedGate, checkGate, type Gate, type GateChoice, namingPolicy, planGate } from '../sdk/gate.ts';
import type { SchemaType } from '../sdk/graphql.ts';
import { notice } from '../sdk/notice.ts';
import type { Named, Session } from '../sdk/session.ts';
import { type SpendingOptions, spendingOf } from './evaluators.ts';
import { EXIT } from './exit.ts';
import { prepareToWrite, writeWhole } from './files.ts';
import { wholeNumber } from './options.ts';
import { layout } from './output.ts';

export interface ReportOptions {
  cases: number;
  groupBy?: string;
}

export interface GateOptions extends ReportOptions, GateChoice, SpendingOptions {
  policy?: string;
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
    .option('--rescore-judges', 'score a baseline that does not match again even with evaluators that call a model')
    .option('--promote <alias>', 'move this alias to the candidate if it passes; implies --record')
    .option('--record', 'keep the decision, with its evidence')
    .option('--note <text>', 'a note on the recorded decision')
    .option('--markdown <file>', 'write the report for a pull request')
    .option('--junit <file>', 'write the checks as JUnit XML')
    .option('--json-file <file>', 'write the report as JSON')
    .optionsGroup('Options:');

/** Checks all that can be checked before any work is done. `metrics` are those that will be scored, if known. */
export async function prepareGate(session: Session, options: GateOptions, metrics?: string[]): Promise<Gate> {
  for (const path of [options.markdown, options.junit, options.jsonFile]) if (path) await prepareToWrite(path);
  return planGate(session, options, metrics);
}

/** Runs the check, writes the report files and sets the exit code. */
export async function passGate(
  session: Session,
  candidate: Named,
  gate: Gate,
  options: GateOptions,
  scores?: SchemaType<'ScoresReportInput'>,
): Promise<CheckedGate> {
  const { markdown, junit, jsonFile } = options;
  const asked = { ...options, ...spendingOf(options), ...layout(), scores };
  const checked = await checkGate(session, candidate, gate, asked).catch(namingPolicy(options.policy));
  const { result, files } = checked;
  warnOfNoGroups(result.comparison, options);
  if (markdown) await writeWhole(markdown, [files.markdown]);
  if (jsonFile) await writeWhole(jsonFile, [`${JSON.stringify(result, null, 2)}\n`]);
  if (junit) await writeWhole(junit, [files.junit]);
  if (!result.passed) process.exitCode = EXIT.gateFailed;
  return checked;
}
