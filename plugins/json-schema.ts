import { createRequire } from 'node:module';
import type { Ajv, ValidateFunction } from 'ajv';
import type { FormatsPlugin } from 'ajv-formats';
import { defineEvaluator, z } from 'evalgraph/plugin';
import { answerConfig, answerOf, noAnswer } from './_shared/answers.ts';
import { cached, compiles } from './_shared/compiling.ts';
import { extractJson, parseJson } from './_shared/json.ts';
import { cut, quote } from './_shared/text.ts';

// Ajv is slow to load and most runs never use it, so it is required at the first schema.
const load = createRequire(import.meta.url);

function ajvFor(dialect: string): typeof Ajv {
  if (dialect.includes('draft-07')) return load('ajv');
  return load(dialect.includes('2019-09') ? 'ajv/dist/2019.js' : 'ajv/dist/2020.js');
}

const compileText = cached((json): ValidateFunction => {
  const schema = JSON.parse(json);
  // An asynchronous validator returns a promise, which would read as a pass.
  if (schema.$async) throw new Error('"$async" is not part of JSON Schema. Remove it.');
  // Unknown keywords stay errors: a mistyped "required" would otherwise pass every output.
  const ajv = new (ajvFor(String(schema.$schema)))({
    strictTypes: false,
    strictTuples: false,
    allowMatchingProperties: true,
    ownProperties: true,
    logger: false,
  });
  const addFormats: FormatsPlugin = load('ajv-formats');
  return addFormats(ajv).compile(schema);
});

const compile = (schema: Record<string, unknown>) => compileText(JSON.stringify(schema));

export default defineEvaluator({
  kind: 'json_schema',
  version: '1.0.0',
  description: 'Passes when the output is JSON that fits a JSON Schema.',
  config: z.strictObject({
    schema: z
      .record(z.string(), z.unknown())
      .superRefine(compiles(compile))
      .describe('A JSON Schema: draft 2020-12, unless its $schema names 2019-09 or draft-07.'),
    extract: z.boolean().default(false).describe('Also accept JSON in a code fence or between sentences.'),
    ...answerConfig,
  }),
  needs: ['output'],
  evaluate(sample, { config }) {
    const output = answerOf(sample, config);
    if (output === undefined) return noAnswer(sample, config);
    const value = config.extract ? extractJson(output) : parseJson(output);
    if (value === undefined) return { passed: false, explanation: `The output is not JSON: ${quote(output)}.` };
    const validate = compile(config.schema);
    if (validate(value)) return true;
    // Validation stops at the first fault, whose own error comes after those of any alternatives it tried.
    const { instancePath, message, params } = validate.errors?.at(-1) ?? {};
    const detail = params?.additionalProperty ?? params?.unevaluatedProperty ?? params?.allowedValues;
    const fault = `${instancePath || 'The output'} ${message}${detail === undefined ? '' : `: ${quote(detail)}`}`;
    return { passed: false, explanation: `${cut(fault)}.` };
  },
});
