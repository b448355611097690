// An arena's hooks: what each is shown, and what it may return.
import { z } from 'zod';
import { badInput, messageOf } from '../../base/errors.ts';
import { isObject, type JsonObject } from '../../base/json.ts';
import { checkShape } from '../../base/shape.ts';
import type { OutputContent } from '../../evaluation/sample.ts';
import type { ChatRequest } from '../../models/calls.ts';
import { freeForm } from '../../models/settings.ts';
import type { ArenaSlot, Hooks } from '../../runner/arena/calls.ts';
import type { ArenaCase } from '../../runner/arena/cases.ts';
import type { ArenaConfig } from './config.ts';
import type { UserCode, UserFunction } from './user-code.ts';

export const figures = z.record(z.string(), z.number()).optional();
const REQUEST = z.strictObject({
  messages: z.array(z.object({ role: z.enum(['system', 'user', 'assistant']), content: z.string() })).min(1),
  max_tokens: z.int().optional(),
  temperature: z.number().optional(),
});
const PROCESSED = z.strictObject({
  output: z.json().optional(),
  score: z.number().min(0).max(1).optional(),
  passed: z.boolean().optional(),
  reason: z.string().optional(),
  metrics: figures,
  detail: freeForm.optional(),
});

/** A case as hooks see it, with the field names of tests.yaml. */
function shownCase({ key, input, expectedOutput, context, evalType, tags, metadata }: ArenaCase) {
  return { id: key, input, reference: expectedOutput, context, eval_type: evalType, tags, metadata };
}

function processed(output: OutputContent, returned: unknown): OutputContent {
  if (returned == null || returned === output.output) return output;
  const fields = checkShape(PROCESSED, isObject(returned) ? returned : { output: returned }, () => 'What it returned');
  const { output: text = output.output, score, passed, reason, metrics, detail } = fields;
  const mark = score ?? Number(passed);
  const verdict = !Number.isNaN(mark) && {
    verdict: { status: 'SCORED', score: mark, passed, explanation: reason, metadata: detail },
  };
  const measured = metrics && { metrics: { ...(output.metadata?.metrics as JsonObject), ...metrics } };
  return { ...output, output: text, metadata: { ...output.metadata, ...measured, ...verdict } as JsonObject };
}

export async function loadHooks(code: UserCode): Promise<Hooks> {
  async function hook<Args extends unknown[], Result>(
    name: keyof ArenaConfig['hooks'],
    use: (call: UserFunction, ...args: Args) => Promise<Result>,
  ) {
    const reference = code.config.hooks[name];
    const call = reference && (await code.load(['hooks', name], reference, name));
    return call
      ? (...args: Args) =>
          use(call, ...args).catch((error: unknown) =>
            Promise.reject(badInput(`The hook ${name} failed: ${messageOf(error)}`)),
          )
      : undefined;
  }
  return {
    preRequest: await hook('pre_request', async (call, request: ChatRequest, { item, key }: ArenaSlot) => {
      const shown = { messages: request.messages, max_tokens: request.maxTokens, temperature: request.temperature };
      const changed = checkShape(REQUEST, (await call(shown, shownCase(item), key)) ?? shown, () => 'What it returned');
      return {
        ...request,
        messages: changed.messages,
        maxTokens: changed.max_tokens,
        temperature: changed.temperature,
      };
    }),
    postProcess: await hook('post_process', async (call, output: OutputContent, { item, key, trial }: ArenaSlot) =>
      processed(output, await call(output.output, shownCase(item), { model_key: key, trial })),
    ),
    onResult: await hook(
      'on_result',
      async (
        call,
        ...[{ key, trial, item }, { output, error }, [result]]: Parameters<NonNullable<Hooks['onResult']>>
      ) => {
        const { score, passed } = result?.status === 'SCORED' ? result : { score: undefined, passed: undefined };
        await call({
          model_key: key,
          test_id: item.key,
          trial,
          output,
          error,
          score,
          passed,
          reason: result?.explanation,
        });
      },
    ),
  };
}
