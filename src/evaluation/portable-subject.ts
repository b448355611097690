// A subject as JSON, for a plugin that runs in another program than the one with the database.
import { conflict } from '../base/errors.ts';
import type { Json } from '../base/json.ts';
import type { Sample } from '../plugin/index.ts';
import type { Subject } from './sample.ts';

/** A large part, or why it could not be read. */
interface Fetched<Value> {
  value?: Value;
  error?: string;
}

export interface PortableSubject extends Pick<Subject, 'sample' | 'error' | 'baseline'> {
  spans?: Fetched<Sample['spans']>;
  rawTranscript?: Fetched<Json>;
  transcript?: Fetched<Sample['transcript']>;
}

async function opened<Value>(part: Fetched<Value> | undefined): Promise<Value | undefined> {
  if (!part) throw new Error('An evaluator asked for a part of its sample that was not fetched.');
  if (part.error !== undefined) throw conflict(part.error);
  return part.value;
}

export const subjectFrom = ({ spans, transcript, rawTranscript, ...subject }: PortableSubject): Subject => ({
  ...subject,
  loadSpans: () => opened(spans),
  loadTranscript: () => opened(transcript),
  loadRawTranscript: () => opened(rawTranscript),
});
