import { existsSync } from 'node:fs';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { asText, defineEvaluator, type Json, z } from 'evalgraph/plugin';
import { parseJson } from '../_shared/json.ts';
import { entriesOf, isBlank } from '../_shared/references.ts';
import { quote } from '../_shared/text.ts';
import { FINISHED, LANGUAGES, STARTED } from './_languages.ts';
import { runProgram } from './_subprocess.ts';

const MAX_TIMEOUT_S = 600;
const FENCE = /^( *)(`{3,})([^`\n]*)\n(.*?)(?:^ *\2|(?!.))/gms;

/** The first block with one of the tags, or else the first with no tag, or else the whole text. */
function codeIn(text: string, tags: string[]): string {
  const blocks = [...text.matchAll(FENCE)].map(([, indent = '', , info = '', body = '']) => ({
    tag: info.trim().toLowerCase().split(/\s/)[0] ?? '',
    // A fence inside a list is indented, code and all.
    code: body.replace(new RegExp(`^ {0,${indent.length}}`, 'gm'), ''),
  }));
  return (blocks.find(({ tag }) => tags.includes(tag)) ?? blocks.find(({ tag }) => tag === ''))?.code ?? text;
}

function testsIn(value: Json | undefined): string {
  const lines = entriesOf(value);
  // A bare value is a valid program that checks nothing, so it would pass any code.
  if (lines.every((line) => typeof line === 'string' && parseJson(line) === undefined)) return lines.join('\n');
  throw new Error(`The expected output ${quote(value ?? null)} is not test code. Give a text, or a list of them.`);
}

const lastLines = (output: string) => output.trim().slice(-800).toWellFormed();

export default defineEvaluator({
  kind: 'code_exec',
  version: '1.0.0',
  description: 'Runs the code in the output, then tests, in a subprocess that is no sandbox. Passes when they do.',
  config: z.strictObject({
    language: z.enum(['python', 'javascript']).default('python').describe('The language of the code and the tests.'),
    timeout_s: z.number().positive().max(MAX_TIMEOUT_S).default(15).describe('The seconds allowed for one output.'),
    setup: z.string().optional().describe("Code to put before the output's."),
    tests: z
      .union([z.string().min(1), z.array(z.string().min(1)).min(1)])
      .optional()
      .describe("Code that fails when the output's is wrong. By default, the item's expected output."),
    fence_language: z
      .string()
      .min(1)
      .optional()
      .describe("The tag of the code fence to run. By default, the language's."),
  }),
  needs: ['output'],
  uses: ['exec'],
  // Beyond any timeout_s, so that slow code scores 0 and is not an ERROR of the evaluator.
  timeoutMs: (MAX_TIMEOUT_S + 30) * 1000,
  async evaluate({ output, expectedOutput }, { config, signal }) {
    const tests = testsIn(config.tests ?? expectedOutput);
    if (isBlank(tests)) return { skip: 'There are no tests, in the config or as the expected output.' };
    const { fences, command, runner, files } = LANGUAGES[config.language];
    const code = codeIn(asText(output), config.fence_language ? [config.fence_language.toLowerCase()] : fences);
    if (isBlank(code)) return { passed: false, explanation: 'The output holds no code.' };

    const folder = await mkdtemp(join(tmpdir(), 'evalgraph-exec-'));
    try {
      const program = files(config.setup ? `${config.setup}\n${code}` : code, tests);
      await Promise.all(Object.entries(program).map(([name, text]) => writeFile(join(folder, name), text)));
      const ending = await runProgram(command, [runner], { folder, timeoutMs: config.timeout_s * 1000, signal });
      const failure = (cause: string) => ({
        passed: false,
        explanation: `${cause}\n${lastLines(ending.output)}`.trim(),
        metadata: { exit: ending.status, output: ending.output },
      });

      if (ending.timedOut) return failure(`The code did not finish within ${config.timeout_s} s.`);
      // With the runner gone too, it was the code that emptied the folder.
      if (!existsSync(join(folder, STARTED)) && existsSync(join(folder, runner))) {
        throw new Error(`${command} or the tests are broken, and the code never ran: ${lastLines(ending.output)}`);
      }
      if (ending.status !== 0) return failure(`The program ended with status ${ending.status}.`);
      return existsSync(join(folder, FINISHED)) || failure('The code exited before the tests had finished.');
    } finally {
      await rm(folder, { recursive: true, force: true, maxRetries: 3 });
    }
  },
});
