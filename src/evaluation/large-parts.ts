// A sample's spans and transcript are large, so they are read only for the evaluators that ask for them.
import { ExpectedError, orRefusal } from '../base/errors.ts';
import { wholeConversation } from '../formats/messages/exchange.ts';
import type { LargePart } from '../plugin/index.ts';
import type { Subject } from './sample.ts';

export type Part =
  | LargePart
  /** A file's `transcript` column used to reach plugins there, and still does for those that look for it. */
  | 'outputMetadata.transcript'
  /** One that cannot be read is left out, and is no error. */
  | 'transcript if readable';

/** The subject with those parts in its sample, or with the error that kept one from being read. */
export async function withParts(subject: Subject, parts: readonly Part[]): Promise<Subject> {
  const sample = { ...subject.sample };
  async function addTranscript(): Promise<void> {
    sample.transcript = wholeConversation(sample, await subject.loadTranscript?.());
  }
  if (parts.includes('transcript if readable')) await orRefusal(addTranscript);
  const refusal = await orRefusal(async () => {
    if (parts.includes('spans')) sample.spans = await subject.loadSpans?.();
    if (parts.includes('transcript')) await addTranscript();
    const transcript = parts.includes('outputMetadata.transcript') ? await subject.loadRawTranscript?.() : undefined;
    if (transcript !== undefined) sample.outputMetadata = { transcript, ...sample.outputMetadata };
  });
  return refusal instanceof ExpectedError ? { ...subject, error: refusal.message } : { ...subject, sample };
}

/** Like `withParts`, except that evaluators which ask a subject for the same parts share one reading. */
export function sharedReader(): typeof withParts {
  const readings = new Map<Subject, Map<string, Promise<Subject>>>();
  return (subject, parts) => {
    const own = readings.get(subject) ?? new Map<string, Promise<Subject>>();
    const reading = own.get(String(parts)) ?? withParts(subject, parts);
    readings.set(subject, own.set(String(parts), reading));
    return reading;
  };
}
