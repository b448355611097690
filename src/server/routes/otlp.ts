// Receives traces, and the logs that hold their content, over OTLP/HTTP.
import type { IncomingMessage } from 'node:http';
import { ExpectedError } from '../../base/errors.ts';
import { databaseFailure } from '../../db/failures.ts';
import { projectOfSender } from '../../features/projects/projects.ts';
import { ingestLogs, ingestSpans } from '../../features/traces/ingest.ts';
import type { Reply } from '../../features/traces/otlp/protobuf.ts';
import { MIB } from '../../formats/limits.ts';
import { requireScope, requireScopeSomewhere } from '../../graphql/access.ts';
import type { Services } from '../../graphql/context.ts';
import { idOfType } from '../../graphql/global-id.ts';
import type { Authenticate } from '../access/authenticate.ts';
import { readBody } from '../http/bodies.ts';
import { type Handler, refusalStatus } from '../http/replies.ts';
import { MAX_SHARE_BYTES } from '../limits/memory-budget.ts';

const MAX_EXPORT_BYTES = Math.min(32 * MIB, MAX_SHARE_BYTES);
/** Beyond this many exports at once, senders are told to retry, however small their exports are. */
const MAX_IN_FLIGHT = 32;
const REJECTIONS_SHOWN = 5;
const JSON_TYPE = 'application/json';
const PROTOBUF_TYPE = 'application/x-protobuf';
/** google.rpc.Code, by HTTP status. */
const RPC_CODES: Record<number, number> = { 401: 16, 403: 7, 404: 5, 413: 8, 429: 8, 503: 14 };

/** Gives the project that a request may write to. */
export type ProjectOf = (request: IncomingMessage) => Promise<number>;

export const projectByHeader =
  ({ db }: Services, authenticate: Authenticate): ProjectOf =>
  async (request) => {
    const { headers } = request;
    const caller = await authenticate(headers.authorization, request);
    requireScopeSomewhere(caller, 'INGEST', 'Sending traces');
    const slug = headers['x-project-slug']?.toString();
    const globalId = headers['x-project-id']?.toString();
    const id = globalId ? idOfType(globalId, 'Project') : undefined;
    const projectId = await projectOfSender(db, caller, { slug, id }, 'the header X-Project-Slug');
    requireScope(caller, 'INGEST', 'Sending traces', projectId);
    return projectId;
  };

/** Gives why each record that was left out was. */
type Store = (services: Services, projectId: number, body: Uint8Array, json: boolean) => Promise<string[]>;

const storeSpans: Store = async (services, projectId, body, json) => {
  const { decodeSpans } = await import('../../features/traces/otlp/decode.ts');
  const { records, rejections } = decodeSpans(body, json);
  const refused = await ingestSpans(services, projectId, records);
  services.metrics.spans.inc(records.length - refused.length);
  return rejections.concat(refused);
};

const storeLogs: Store = async (services, projectId, body, json) => {
  const { decodeLogs } = await import('../../features/traces/otlp/decode-logs.ts');
  const { records, rejections } = decodeLogs(body, json);
  return rejections.concat(await ingestLogs(services, projectId, records));
};

const SIGNALS = {
  traces: { store: storeSpans, success: 'Response', rejected: 'rejectedSpans' },
  logs: { store: storeLogs, success: 'LogsResponse', rejected: 'rejectedLogRecords' },
} as const;

export function otlpHandler(services: Services): (projectOf: ProjectOf, signal?: keyof typeof SIGNALS) => Handler {
  let inFlight = 0;
  return (projectOf, signal = 'traces') =>
    async (request, response) => {
      const { store, success, rejected } = SIGNALS[signal];
      const { encodeMessage } = await import('../../features/traces/otlp/protobuf.ts');
      const type = request.headers['content-type']?.split(';')[0]?.trim().toLowerCase();
      const json = type !== PROTOBUF_TYPE;
      const reply = (status: number, message: Reply, body: object, headers = {}): void => {
        response.writeHead(status, { 'content-type': json ? JSON_TYPE : PROTOBUF_TYPE, ...headers });
        response.end(json ? JSON.stringify(body) : encodeMessage(message, body));
      };
      const refuse = (status: number, message: string, headers = {}): void =>
        reply(status, 'Status', { code: RPC_CODES[status] ?? 3, message }, headers);
      if (request.method !== 'POST') return refuse(405, `Send ${signal} with POST.`, { allow: 'POST' });
      if (type !== JSON_TYPE && json) return refuse(415, `The content type must be ${PROTOBUF_TYPE} or ${JSON_TYPE}.`);
      if (inFlight >= MAX_IN_FLIGHT) return refuse(429, 'Too many exports at once.', { 'retry-after': '1' });

      inFlight++;
      try {
        const projectId = await projectOf(request);
        const all = await store(services, projectId, await readBody(request, MAX_EXPORT_BYTES), json);
        const errorMessage = [...new Set(all)].slice(0, REJECTIONS_SHOWN).join(' ');
        const partialSuccess = { [rejected]: String(all.length), errorMessage };
        reply(200, success, all.length > 0 ? { partialSuccess } : {});
      } catch (error) {
        if (error instanceof ExpectedError) return refuse(refusalStatus(response, error), error.message);
        // Exporters retry a 503 and drop their spans on a 500.
        services.log.error({ err: error }, `could not store ${signal}`);
        const cause = databaseFailure(error)?.message ?? 'Send them again.';
        refuse(503, `The ${signal} could not be stored just now. ${cause}`, { 'retry-after': '2' });
      } finally {
        inFlight--;
      }
    };
}
