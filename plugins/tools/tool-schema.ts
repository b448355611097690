import type { ValidateFunction } from 'ajv';
import { defineEvaluator, type Json, z } from 'evalgraph/plugin';
import { cached, compiles } from '../_shared/compiling.ts';
import { faultOf, schemaCompiler } from '../_shared/json-schema.ts';
import { cut, quote } from '../_shared/text.ts';
import { pathText } from './_arguments.ts';
import { type Call, callsOf, describeCall, unparsableCall } from './_calls.ts';
import { readDefinitions, toolsOffered } from './_definitions.ts';
import { checkSpelling, ignoreTools } from './_names.ts';

// These schemas are the ones that the model was sent, and generators put keywords of their own in them.
const compile = schemaCompiler({ strict: false });

type Validators = Map<string, ValidateFunction | undefined>;

const validatorsOfText = cached((json): Validators => {
  const validators: Validators = new Map();
  for (const { name, schema } of readDefinitions(JSON.parse(json))) {
    if (validators.has(name)) throw new Error(`Two tools are named ${quote(name)}.`);
    try {
      validators.set(name, schema && compile(schema));
    } catch (error) {
      throw new Error(`The schema of the tool ${quote(name)} is not valid: ${(error as Error).message}`);
    }
  }
  if (validators.size > 0 && ![...validators.values()].some(Boolean))
    throw new Error('None of the tools has a schema. Write each as {"name": "search", "parameters": {…}}.');
  return validators;
});

const validatorsOf = (tools: Json): Validators => validatorsOfText(JSON.stringify(tools));

const stepsOf = (pointer: string): (string | number)[] =>
  pointer
    .split('/')
    .slice(1)
    .map((step) => (/^\d+$/.test(step) ? Number(step) : step.replaceAll('~1', '/').replaceAll('~0', '~')));

const takesText = ({ schema }: ValidateFunction): boolean => [Object(schema).type].flat().includes('string');

function faultIn(call: Call, validators: Validators): string | undefined {
  if (!validators.has(call.name)) return `${describeCall(call)} names a tool that was not offered.`;
  const validate = validators.get(call.name);
  if (!validate) return undefined;
  // A schema with `properties` and no `type` lets any text through.
  if (call.unparsable && !takesText(validate)) return unparsableCall(call);
  if (validate(call.arguments)) return undefined;
  const { pointer, cause } = faultOf(validate);
  return `${describeCall(call)} breaks its schema: ${cut(`${pathText(stepsOf(pointer)) || 'the arguments'} ${cause}`)}.`;
}

export default defineEvaluator({
  kind: 'tool_schema',
  version: '1.0.0',
  description: "Passes when every call names a tool that was offered, with arguments that fit the tool's JSON Schema.",
  config: z.strictObject({
    tools: z
      .json()
      .superRefine(compiles(validatorsOf))
      .optional()
      .describe("The tools, as you send them to the model. The default is the output's or the item's `tools`."),
    ignore_tools: ignoreTools,
  }),
  betterWhen: { invalid_calls: 'lower' },
  evaluate(sample, { config }) {
    const tools = config.tools ?? toolsOffered(sample);
    if (tools == null) return { skip: 'Neither the config, the output nor the item has the tools and their schemas.' };
    const validators = validatorsOf(tools);
    checkSpelling(config.ignore_tools, sample, [...validators.keys()]);
    const calls = callsOf(sample, config.ignore_tools);
    const faults = calls.flatMap((call) => faultIn(call, validators) ?? []);
    const metrics = { invalid_calls: faults.length };
    if (faults.length === 0) return { passed: true, metrics };
    const more = faults.length > 1 ? ` ${faults.length} of ${calls.length} calls are invalid.` : '';
    return { passed: false, metrics, explanation: `${faults[0]}${more}` };
  },
});
