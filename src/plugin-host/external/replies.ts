// Reads what a program says about a sample. Nothing that it writes is trusted to be well formed.
import { z } from 'zod';
import type { Question } from '../../models/judging/sample-questions.ts';
import { shortened } from '../limits.ts';
import { QUESTION } from '../sandbox/answers.ts';
import { PluginMistake } from '../thread/mistake.ts';
import { resultJson } from '../thread/verdict.ts';
import type { Reply } from './line-process.ts';

const QUESTIONS = z.array(QUESTION);

/** Throws a `PluginMistake` unless a part of a reply has the shape that the protocol gives it. */
export function checked<Schema extends z.ZodType>(schema: Schema, value: unknown, name: string): z.output<Schema> {
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  const [issue] = error.issues;
  throw new PluginMistake(
    `broke the protocol: ${z.core.toDotPath([name, ...(issue?.path ?? [])])}: ${issue?.message}.`,
  );
}

export type Turn = { questions: Question[] } & ({ value: string } | { fault: string } | { waiting: true });

/** A sample's time, which adds up over its turns. */
export class SampleTurns {
  readonly id: number;
  readonly timeoutMs: number;
  durationMs = 0;

  constructor(id: number, timeoutMs: number) {
    this.id = id;
    this.timeoutMs = timeoutMs;
  }

  read({ fields, waitedMs }: Reply): Turn {
    const { durationMs, error, verdict } = fields;
    this.durationMs += typeof durationMs === 'number' && durationMs >= 0 ? durationMs : waitedMs;
    let accepted: Question[] = [];
    try {
      const questions = fields.questions == null ? [] : checked(QUESTIONS, fields.questions, 'questions');
      accepted = questions.filter(({ type }) => type === 'accept');
      if (error != null) return { fault: shortened(checked(z.string().min(1), error, 'error')), questions: accepted };
      if (verdict !== undefined) return { value: resultJson(verdict), questions: accepted };
      if (questions.length > accepted.length) return { waiting: true, questions };
      throw new PluginMistake('broke the protocol: its reply has no verdict, error or question.');
    } catch (mistake) {
      if (!(mistake instanceof PluginMistake)) throw mistake;
      return { fault: shortened(mistake.message), questions: accepted };
    }
  }
}
