// The evaluator's side of judge() and embed().
import type { StandardSchemaV1 } from '@standard-schema/spec';
import { z } from 'zod';
import { messageOf } from '../../base/errors.ts';
import type { Json } from '../../base/json.ts';
import type { Question } from '../../models/judging/sample-questions.ts';
import type { Embed, Judge } from '../../plugin/index.ts';
import { QUESTION_CHARACTERS } from '../limits.ts';
import { jsonSchemaOf } from './config.ts';
import { PluginMistake } from './mistake.ts';

export interface Asker {
  /** Counts from 0 for each sample. */
  nextId(): number;
  /** Never rejects: a failure ends the sample instead. */
  ask(question: Question): Promise<Json>;
  /** Sends a question that has no reply. */
  tell(question: Question): void;
  fail(fault: string): unknown;
}

const JUDGE_REQUEST = z.object({
  instructions: z.string().min(1),
  data: z.record(z.string().regex(/^[\w-]+$/), z.unknown()),
  schema: z.custom((schema) => typeof Object(schema)['~standard']?.validate === 'function'),
});

function refuse(asker: Asker, fault: string): never {
  asker.fail(fault);
  throw new PluginMistake(fault);
}

/** A copy as JSON would carry it. */
function sendable<Value>(asker: Asker, value: Value): Value {
  const json = JSON.stringify(value);
  return json.length > QUESTION_CHARACTERS
    ? refuse(
        asker,
        `asked a model about more than ${QUESTION_CHARACTERS} characters. That is too long, and is never cut.`,
      )
    : JSON.parse(json);
}

/** A schema that throws has refused the verdict too, so the judge gets its repair and the evaluator no error to catch. */
async function validate<Verdict>(
  schema: StandardSchemaV1<unknown, Verdict>,
  reply: Json,
): Promise<StandardSchemaV1.Result<Verdict>> {
  try {
    return await schema['~standard'].validate(reply);
  } catch (error) {
    return { issues: [{ message: `the evaluator's schema threw: ${messageOf(error)}` }] };
  }
}

export const judgeThrough =
  (asker: Asker): Judge =>
  async (request) => {
    if (!JUDGE_REQUEST.safeParse(request).success) {
      refuse(
        asker,
        "called judge() wrongly. Give it { instructions: 'text', data: { one_word_name: value }, schema: z.object({ … }) }.",
      );
    }
    const { instructions, schema } = request;
    const id = asker.nextId();
    const data = sendable(asker, request.data) as Record<string, Json>;
    let reply = await asker.ask({ type: 'judge', id, instructions, data, schema: jsonSchemaOf(schema) });
    // The parent process limits the number of repairs, and ends the sample when they are used up.
    for (;;) {
      const result = await validate(schema, reply);
      if (!result.issues) {
        asker.tell({ type: 'accept', id });
        return result.value;
      }
      const faults = result.issues.slice(0, 5).map(({ path = [], message }) => {
        const place = z.core.toDotPath(path.map((step) => (typeof step === 'object' ? step.key : step)));
        return `${place && `${place}: `}${message.replace(/\.$/, '')}`;
      });
      reply = await asker.ask({ type: 'repair', id, fault: `${faults.join('; ')}.` });
    }
  };

export const embedThrough =
  (asker: Asker): Embed =>
  async (texts) => {
    if (!Array.isArray(texts) || texts.some((text) => typeof text !== 'string'))
      refuse(asker, 'called embed() wrongly. Give it a list of texts.');
    return (await asker.ask({ type: 'embed', id: asker.nextId(), texts: sendable(asker, texts) })) as number[][];
  };
