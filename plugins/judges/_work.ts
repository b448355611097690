// What the judges of an agent's work are all shown.
import { asText, type Json, type Sample } from 'evalgraph/plugin';
import { isObject } from '../_shared/json.ts';
import { recordedCalls } from '../_shared/recorded-calls.ts';
import { isBlank } from '../_shared/references.ts';
import { type Material, passagesOf } from './_material.ts';
import { ABOUT_TURNS, type Turn } from './_turns.ts';

/** The keys of a chat's input whose values are not text that anybody said. */
const STRUCTURE = ['role', 'type', 'id', 'tool_call_id'];

function textsIn(value: Json | undefined): string[] {
  if (Array.isArray(value)) return value.flatMap(textsIn);
  if (!isObject(value)) return isBlank(value) ? [] : [asText(value)];
  return Object.entries(value).flatMap(([key, inner]) => (STRUCTURE.includes(key) ? [] : textsIn(inner)));
}

/** The input, unless the conversation already holds all of it. A simulated user's scenario is one that it does not. */
function taskOf({ input, transcript = [] }: Sample): Json | undefined {
  const said = new Set(transcript.map(({ content }) => content));
  return said.has(asText(input ?? undefined)) || textsIn(input).every((text) => said.has(text)) ? undefined : input;
}

export const ABOUT_WORK = `${ABOUT_TURNS}

A \`task\` block, if there is one, holds the test case that the conversation came from. The assistant may know of it only what the user told it. A \`documents\` block, if there is one, holds what the assistant retrieved, and is evidence like a tool's result.`;

export function workOf(sample: Sample, transcript: Turn[]): Material {
  const documents = passagesOf(sample.documents ?? []);
  return { task: taskOf(sample), documents: documents.length > 0 ? documents : undefined, transcript };
}

/** A plain chat may pass on its words. An agent whose calls were left out looks the same, so the result says so. */
export function notingUnseenCalls(sample: Sample, explanation: string): string {
  const isSeen = recordedCalls(sample) ?? sample.transcript?.some(({ toolCalls }) => toolCalls);
  return isSeen ? explanation : `The output records no tool calls, so only its words were judged. ${explanation}`;
}

/** A test case's own value for a setting, which the judge is shown as data. */
export const fromMetadata = ({ metadata }: Sample, key: string): Json | undefined =>
  isBlank(metadata[key]) ? undefined : metadata[key];
