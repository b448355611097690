export { z } from 'zod';
export type { Json, JsonObject } from '../base/json.ts';
export type { Evaluator, EvaluatorContext, Need, SampleWith, Verdict } from './evaluator.ts';
export { defineEvaluator } from './evaluator.ts';
export type { Document, Sample, Tokens, ToolCall } from './sample.ts';
export { asText } from './text.ts';
