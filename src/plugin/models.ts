import type { StandardSchemaV1 } from '@standard-schema/spec';
import { z } from 'zod';
import type { Json } from '../base/json.ts';

/** What an evaluator may use only where the operator provides it. `exec` means running the code that it is shown. */
export type Facility = 'judge' | 'embed' | 'exec';

export interface JudgeRequest<Answer> {
  /** What to decide. Put nothing here that the application or its users wrote. */
  instructions: string;
  /** What to decide about, by name. Each value is fenced off as data; `undefined` ones are left out. */
  data: Record<string, Json | undefined>;
  /** The verdict's shape, an object. The model is shown it, descriptions included. */
  schema: StandardSchemaV1<unknown, Answer>;
}

/** Resolves only to a verdict that fits the schema. Any failure makes the result an ERROR, even if it is caught. */
export type Judge = <Answer>(request: JudgeRequest<Answer>) => Promise<Answer>;

/** A vector for each text. */
export type Embed = (texts: string[]) => Promise<number[][]>;

/** Spread it into a config schema to let users choose the model. Evalgraph reads these keys itself. */
export const modelConfig = {
  model: z.string().min(1).optional().describe("The model to ask, instead of the operator's default."),
  provider: z.string().min(1).optional().describe("One of the operator's providers, by id."),
};
