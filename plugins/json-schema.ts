import { defineEvaluator, z } from 'evalgraph/plugin';
import { answerConfig, answerOf, noAnswer } from './_shared/answers.ts';
import { compiles } from './_shared/compiling.ts';
import { extractJson, parseJson } from './_shared/json.ts';
import { faultOf, schemaCompiler } from './_shared/json-schema.ts';
import { cut, quote } from './_shared/text.ts';

// A mistyped "required" would otherwise pass every output.
const compile = schemaCompiler({ strict: true });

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
    const { pointer, cause } = faultOf(validate);
    return { passed: false, explanation: `${cut(`${pointer || 'The output'} ${cause}`)}.` };
  },
});
