import { parse } from '@0no-co/graphql.web';
import type { TadaDocumentNode } from './graphql.ts';

export const OUTAGE_MS = 30_000;
export const RETRY_MS = 500;

/** One that was written with `graphql`, or plain text. */
export type Operation<Result, Variables> = TadaDocumentNode<Result, Variables> | string;

/** Sends operations to the schema, over HTTP or within this process. */
export interface Api {
  readonly url: string;
  /** How long to keep trying to get back to a server that has gone. */
  outageMs: number;
  /** Queries are tried again through a brief outage, and so are mutations that the caller says are `repeatable`. */
  request<Result, Variables>(
    operation: Operation<Result, Variables>,
    variables: NoInfer<Variables>,
    options?: { repeatable?: boolean },
  ): Promise<Result>;
  /** The events of a subscription. After a lost connection it subscribes again, so an event may come twice. */
  subscribe<Result, Variables>(
    operation: Operation<Result, Variables>,
    variables: NoInfer<Variables>,
  ): AsyncGenerator<Result>;
  /** The bytes behind a `Download`. */
  download(link: { url: string }): AsyncGenerator<Uint8Array>;
  /** Sends an OTLP/JSON export. */
  exportTraces(slug: string, body: Uint8Array): Promise<void>;
  close(): Promise<void>;
}

/** Text that does not parse is sent once, and the server says what is wrong with it. */
export function mayWrite(operation: Operation<unknown, never>): boolean {
  try {
    const { definitions } = typeof operation === 'string' ? parse(operation) : operation;
    return definitions.some(
      (definition) => definition.kind === 'OperationDefinition' && definition.operation === 'mutation',
    );
  } catch {
    return true;
  }
}

/** The variables with null for each file, and the files by their dotted paths. */
export function splitFiles(variables: unknown): { json: unknown; files: [path: string, file: File][] } {
  const files: [path: string, file: File][] = [];
  const withoutFiles = (value: unknown, path: string): unknown => {
    if (value instanceof File) return files.push([path, value]) && null;
    if (typeof value !== 'object' || value === null || Object.getPrototypeOf(value) !== Object.prototype) return value;
    return Object.fromEntries(
      Object.entries(value).map(([key, entry]) => [key, withoutFiles(entry, `${path}.${key}`)]),
    );
  };
  return { json: withoutFiles(variables, 'variables'), files };
}
