import type { Json, JsonObject } from '../../../base/json.ts';
import { isTranscript, readableTranscript, readTranscript } from '../../../formats/messages/transcript.ts';
import type { Row } from '../../../formats/read/rows.ts';
import { decoded, meansNothing } from '../../../formats/read/values.ts';
import { BadValue } from '../../../formats/record.ts';
import type { OutputField } from './output-columns.ts';

interface Reading {
  transcript?: Json;
  /** What goes to the output's metadata. */
  metadata?: JsonObject;
  warning?: string;
}

/**
 * A column named "transcript" may hold something else, such as the words of a call that was summarised. That is
 * metadata, unless the column is `required`: chosen by the mapping, or all that the row has.
 */
export function transcriptIn(row: Row<OutputField>, { required }: { required: boolean }): Reading {
  const name = row.column('transcript')?.name;
  const value = row.value('transcript');
  if (name === undefined || value == null) return {};
  const transcript = decoded(value);
  if (required) return typeof value === 'string' && meansNothing(value) ? {} : { transcript };
  const metadata = { [name]: value };
  if (!isTranscript(transcript) || transcript === undefined) return { metadata };
  try {
    readTranscript(transcript);
  } catch (error) {
    if (!(error instanceof BadValue)) throw error;
    return {
      metadata,
      warning: `${row.place}: ${name} ${error.message} It is kept as metadata, and gives no tool calls.`,
    };
  }
  // Plugins may look for the column in the metadata, where the core can put it back under the usual spelling only.
  return { transcript, metadata: name === 'transcript' ? undefined : metadata };
}

const CONVERSATION_NAMES = /^(messages|traj|trajectory|conversation|chat)$/i;

/** A conversation that ends with the user is only what the application was asked. */
function showsCalls(value: Json | undefined): boolean {
  const messages = (value != null && readableTranscript(value)) || [];
  return messages.at(-1)?.role === 'assistant' && messages.some(({ toolCalls }) => toolCalls);
}

/** Under another name a conversation is metadata or the input, and judges would pass an agent whose calls they never saw. */
export function unreadCallsWarning(row: Row<OutputField>, metadata: JsonObject | null | undefined): string | undefined {
  const columns = { ...metadata, [row.column('input')?.name ?? '']: row.value('input') };
  const [name] =
    Object.entries(columns).find(([key, value]) => CONVERSATION_NAMES.test(key) && showsCalls(value)) ?? [];
  return (
    name &&
    `"${name}" holds a conversation whose tool calls are not scored. Name the column "transcript", or choose it as that with the column mapping.`
  );
}
