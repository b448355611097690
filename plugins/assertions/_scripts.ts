// Runs the JavaScript and Python of assertions in a subprocess, as code_exec runs the code in outputs.
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Check, Json, JsonObject, Sample } from 'evalgraph/plugin';
import { isObject } from '../_shared/json.ts';
import { cut, quote } from '../_shared/text.ts';
import { LANGUAGES } from '../code-exec/_languages.ts';
import { runProgram } from '../code-exec/_subprocess.ts';
import { either, type Outcome, type Tools, Unchecked } from './_built-ins.ts';
import type { Checker, Checkers } from './_checks.ts';

const TIMEOUT_S = 10;

// Each runner writes `value`, `threw` or `broken`. Code that does not compile, or that names what does not exist, is
// broken whatever the output is. Any other exception is taken to come from the output, such as one that is not JSON.
const JAVASCRIPT_RUNNER = `import { readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';

const { code, output, context } = JSON.parse(readFileSync('job.json', 'utf8'));
const AsyncFunction = (async () => {}).constructor;
const known = new Proxy(context, {
  get(fields, name) {
    if (name in fields || typeof name === 'symbol' || name === 'toJSON' || name === 'then') return fields[name];
    throw new ReferenceError('context.' + name + ' is not provided');
  },
});

function compile() {
  const source = code.trim().replace(/;+$/, '');
  const last = source.includes('\\n') ? -1 : source.lastIndexOf(';');
  const bodies = ['return (' + source + '\\n)', source.slice(0, last + 1) + 'return (' + source.slice(last + 1) + '\\n)'];
  for (const body of bodies) {
    try {
      return new AsyncFunction('output', 'context', 'require', body);
    } catch {}
  }
  return new AsyncFunction('output', 'context', 'require', source);
}

let compiled;
let result;
try {
  compiled = compile();
  result = JSON.stringify({ value: (await compiled(output, known, createRequire(import.meta.url))) ?? null });
} catch (error) {
  result = JSON.stringify({ [!compiled || error instanceof ReferenceError ? 'broken' : 'threw']: String(error) });
}
writeFileSync('result.json', result);
process.exit(0);
`;

const PYTHON_RUNNER = `import ast, json, math

with open("job.json", encoding="utf-8") as file:
    job = json.load(file)

class Context(dict):
    def __missing__(self, name):
        raise NameError(f"context[{name!r}] is not provided")

def compiled():
    body = ast.parse(job["code"].strip()).body
    if isinstance(body[-1], ast.Expr):
        body[-1] = ast.Return(body[-1].value)
    module = ast.parse("def check(output, context): pass")
    module.body[0].body = body
    names = {"json": json, "math": math}
    exec(compile(ast.fix_missing_locations(module), "assertion", "exec"), names)
    return names["check"]

check = None
try:
    check = compiled()
    result = {"value": check(job["output"], Context(job["context"]))}
except Exception as error:
    broken = check is None or isinstance(error, (NameError, ImportError))
    result = {"broken" if broken else "threw": f"{type(error).__name__}: {error}"}
text = json.dumps(result, allow_nan=False)
with open("result.json", "w", encoding="utf-8") as file:
    file.write(text)
`;

const RUNNERS = { javascript: JAVASCRIPT_RUNNER, python: PYTHON_RUNNER };

/** The output made the script throw, which fails the assertion even if it is negated. */
export class ScriptThrew extends Error {}

function contextOf({ config }: Check, sample: Sample): JsonObject {
  const { input = null, context, metadata, outputMetadata } = sample;
  const own = { ...metadata, input, ...(context !== undefined && { context }), ...(isObject(input) && input) };
  const vars = isObject(metadata.vars) ? metadata.vars : own;
  return { vars, test: { vars, metadata }, config: config ?? {}, metadata: outputMetadata };
}

export async function runScript(
  language: keyof typeof RUNNERS,
  code: string,
  check: Check,
  sample: Sample,
  { signal }: Tools,
): Promise<Json> {
  const { command, runner } = LANGUAGES[language];
  const folder = await mkdtemp(join(tmpdir(), 'evalgraph-assert-'));
  try {
    const job = { code, output: sample.output ?? '', context: contextOf(check, sample) };
    await writeFile(join(folder, runner), RUNNERS[language]);
    await writeFile(join(folder, 'job.json'), JSON.stringify(job));
    const ending = await runProgram(command, [runner], { folder, timeoutMs: TIMEOUT_S * 1000, signal });
    if (ending.timedOut) throw new Unchecked(`The code did not finish within ${TIMEOUT_S} s.`);
    const text = await readFile(join(folder, 'result.json'), 'utf8').catch(() => {
      throw new Unchecked(`The code ended without a result. ${ending.output.trim().slice(-200).toWellFormed()}`);
    });
    const { value = null, threw, broken }: { value?: Json; threw?: string; broken?: string } = JSON.parse(text);
    if (broken !== undefined) throw new Unchecked(`The code is broken: ${cut(broken)}.`);
    if (threw !== undefined) throw new ScriptThrew(`The code threw ${cut(threw)}.`);
    return value;
  } finally {
    await rm(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}

const clamped = (score: number): number => Math.min(1, Math.max(0, score));

function outcomeOf(value: Json, threshold: number | undefined): Outcome {
  const reason = `The code returned ${quote(value)}.`;
  if (typeof value === 'boolean') return either(value, reason);
  if (typeof value === 'number')
    return { passed: threshold === undefined ? value > 0 : value >= threshold, score: clamped(value), reason };
  const { pass, pass_, score, reason: given } = isObject(value) ? value : ({} as JsonObject);
  const passed = pass ?? pass_;
  if (typeof passed !== 'boolean')
    throw new Unchecked(`${reason} It must return true, false, a number or {pass, score, reason}.`);
  return {
    passed,
    score: typeof score === 'number' ? clamped(score) : Number(passed),
    reason: typeof given === 'string' ? given : undefined,
  };
}

const byScript: Checker<keyof typeof RUNNERS> = async (check, sample, tools) =>
  outcomeOf(await runScript(check.type, check.value, check, sample, tools), check.threshold);

export const SCRIPTS = { javascript: byScript, python: byScript } satisfies Partial<Checkers>;
