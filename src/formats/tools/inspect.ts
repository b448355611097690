// Inspect's logs, which hold a sample for each test case and epoch.
import { isObject, type Json, type JsonObject } from '../../base/json.ts';
import { quoted } from '../../base/words.ts';
import { errorOf, objectOf, objectsOf, sumOf, textOf } from '../responses/fields.ts';
import { readChatMessage } from '../responses/openai-chat.ts';
import { asMessages, promptOf, toolCallsIn, transcriptIn } from './messages.ts';
import { type Fields, filled, hasAll, repeatCounter, seconds, type ToolContext, type ToolExport } from './tool.ts';

const ATTACHMENT = 'attachment://';

/** A log keeps long texts and images once, and refers to them by their hash. */
function resolved(value: Json, attachments: JsonObject): Json {
  if (typeof value === 'string') {
    return (value.startsWith(ATTACHMENT) && textOf(attachments[value.slice(ATTACHMENT.length)])) || value;
  }
  if (Array.isArray(value)) return value.map((entry) => resolved(entry, attachments));
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, entry]) => [key, resolved(entry, attachments)]));
}

const fieldOf = (sample: Fields, name: string): Json => resolved(sample[name] ?? null, objectOf(sample.attachments));

function inputOf(sample: Fields): Json {
  const input = fieldOf(sample, 'input');
  const messages = asMessages(input);
  return messages ? promptOf(messages) : input;
}

function itemOf(sample: Fields): Fields {
  const targets = [sample.target ?? []].flat().filter((target) => target !== '');
  return {
    id: sample.id,
    input: inputOf(sample),
    expected_output: targets.length > 1 ? targets : targets[0],
    metadata: { ...objectOf(sample.metadata), ...filled({ choices: sample.choices }) },
  };
}

/** The sample's `model_usage` also counts the scorers' calls, so only the answering model's entry is taken. */
function usageOf(sample: Fields, output: JsonObject): JsonObject {
  const entries = Object.entries(objectOf(sample.model_usage));
  const named = entries.filter(([model]) => model === output.model || model.endsWith(`/${output.model}`));
  const answers = objectsOf(sample.messages).filter(({ role, source }) => role === 'assistant' && source !== 'input');
  // One call's own count is exact, even where the same model went on to grade it.
  if (answers.length <= 1 && isObject(output.usage)) return output.usage;
  return objectOf((entries.length === 1 ? entries : named)[0]?.[1]);
}

function outputOf(sample: Fields): Fields {
  const output = objectOf(fieldOf(sample, 'output'));
  const [choice] = objectsOf(output.choices);
  const said = readChatMessage(objectOf(choice?.message));
  const messages = asMessages(fieldOf(sample, 'messages'));
  const usage = usageOf(sample, output);
  const scores = Object.entries(objectOf(sample.scores)).map(([name, score]) => [name, objectOf(score).value ?? null]);
  return {
    id: sample.id,
    input: inputOf(sample),
    trial: sample.epoch,
    output: textOf(output.completion) ?? said.text ?? (choice ? '' : null),
    error: errorOf(sample.error) ?? errorOf(output.error),
    tool_calls: messages && toolCallsIn(messages.filter(({ source }) => source !== 'input')),
    transcript: transcriptIn(messages),
    latency_ms: seconds(sample.working_time ?? sample.total_time ?? output.time),
    // Inspect's input_tokens leaves out what was read from the cache or written to it.
    input_tokens: sumOf(usage.input_tokens, usage.input_tokens_cache_read, usage.input_tokens_cache_write),
    output_tokens: usage.output_tokens,
    total_tokens: usage.total_tokens,
    cost_usd: usage.total_cost,
    metadata: filled({
      model: output.model,
      finish_reason: choice?.stop_reason,
      reasoning: said.reasoning,
      limit: sample.limit,
      scores: scores.length > 0 ? Object.fromEntries(scores) : undefined,
    }),
  };
}

export function warnIfUnfinished({ status }: JsonObject, warn: ToolContext['warn']): void {
  if (status !== 'success') warn(`the log's status is ${quoted(status ?? 'started')}, so it may lack some samples.`);
}

export const inspect: ToolExport = {
  name: 'an Inspect log',
  rowsIn(log, warn) {
    if (!hasAll(log, 'version', 'status') || !('task' in objectOf(log.eval))) return undefined;
    warnIfUnfinished(log, warn);
    return objectsOf(log.samples);
  },
  recognises: (row) => hasAll(row, 'id', 'epoch', 'input', 'target') && isObject(row.output) && 'choices' in row.output,
  converter({ side }) {
    if (side === 'outputs') return outputOf;
    const countRepeat = repeatCounter();
    return (sample) => (countRepeat(sample.id) === 1 ? itemOf(sample) : undefined);
  },
};
