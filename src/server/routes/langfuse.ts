// Serves the routes that Langfuse's SDK calls. The public key is the project's slug, and the secret key an API key.

import type { IncomingMessage } from 'node:http';
import { cleanText } from '../../base/clean.ts';
import { badInput, ExpectedError, messageOf, notFound } from '../../base/errors.ts';
import { jsonBytes } from '../../base/json-size.ts';
import { quoted } from '../../base/words.ts';
import type { Project } from '../../db/client.ts';
import { openLink } from '../../features/accounts/link-holders.ts';
import type { Reply } from '../../features/langfuse/call.ts';
import { receiveUpload } from '../../features/langfuse/media.ts';
import { ROUTES } from '../../features/langfuse/routes.ts';
import { MAX_MEDIA_BYTES } from '../../features/media/media.ts';
import { MIB } from '../../formats/limits.ts';
import { type Caller, requireProject, requireScope, type Scope } from '../../graphql/access.ts';
import type { Services } from '../../graphql/context.ts';
import { presentError } from '../../graphql/errors.ts';
import type { Authenticate } from '../access/authenticate.ts';
import { admitJson, readBody } from '../http/bodies.ts';
import { closed, type Handler, refusalStatus, sendJson } from '../http/replies.ts';
import { MAX_SHARE_BYTES } from '../limits/memory-budget.ts';
import { ReplyMeter } from '../limits/reply-meter.ts';
import type { ProjectOf } from './otlp.ts';

const PREFIX = '/api/public';
const OTLP = '/otel/v1/traces';
const MAX_BODY_BYTES = Math.min(32 * MIB, MAX_SHARE_BYTES);

// A name may hold a slash, which not every caller encodes.
const MATCHERS = ROUTES.map(([method, path, scope, handle]) => ({
  method,
  pattern: new RegExp(`^${path.replace(/\{\w+\}/g, '(.+?)')}$`),
  scope,
  handle,
}));

async function projectOf(
  { db }: Services,
  authenticate: Authenticate,
  request: IncomingMessage,
  scope: Scope | 'ANY',
): Promise<{ project: Project; caller: Caller }> {
  const pair = Buffer.from(/^Basic +(.+)$/i.exec(request.headers.authorization ?? '')?.[1] ?? '', 'base64').toString();
  const [, slug = '', secret] = /^([^:]*):(.*)$/s.exec(cleanText(pair)) ?? [];
  const caller = await authenticate(secret && `Bearer ${secret}`, request);
  const project = await db.project.findUnique({ where: { slug } });
  // This comes first, so that a project's key cannot tell which slugs other projects have.
  requireProject(caller, project?.id ?? null);
  if (!project)
    throw new ExpectedError(
      'UNAUTHENTICATED',
      `The public key must be the slug of a project, and ${quoted(slug)} is not. Make one with "evalgraph save project".`,
    );
  requireScope(caller, scope, 'This route', project.id);
  return { project, caller };
}

function parse<Value>(what: string, read: () => Value): Value {
  try {
    return cleanText(read());
  } catch (error) {
    throw error instanceof ExpectedError ? error : badInput(`The ${what} cannot be read: ${messageOf(error)}`);
  }
}

export function langfuseHandler(
  services: Services,
  authenticate: Authenticate,
  otlp: (projectOf: ProjectOf) => Handler,
): Handler {
  const traces = otlp(async (request) => (await projectOf(services, authenticate, request, 'INGEST')).project.id);

  async function answer(request: IncomingMessage, path: string, url: URL, meter: ReplyMeter): Promise<Reply> {
    const route = MATCHERS.find(({ method, pattern }) => method === request.method && pattern.test(path));
    if (!route) {
      const supported = [...ROUTES.map(([method, pattern]) => `${method} ${pattern}`), `POST ${OTLP}`];
      throw notFound(`Evalgraph does not have this Langfuse route. Under ${PREFIX} it has: ${supported.join(', ')}.`);
    }
    const { pattern, scope, handle } = route;
    const [, id = '', runName = ''] = pattern.exec(path) ?? [];
    const { project, caller } = await projectOf(services, authenticate, request, scope);
    const text = (await readBody(request, MAX_BODY_BYTES)).toString();
    admitJson(request, text);
    return handle({
      ...services,
      db: request.method === 'GET' ? meter.watch(services.db) : services.db,
      caller,
      links: services.links.heldBy(caller),
      project,
      id: parse('path', () => decodeURIComponent(id)),
      runName: parse('path', () => decodeURIComponent(runName)),
      query: cleanText(Object.fromEntries(url.searchParams)),
      body: parse('body', () => JSON.parse(text || 'null')),
      origin: `${request.headers['x-forwarded-proto'] === 'https' ? 'https' : 'http'}://${request.headers.host}`,
    });
  }

  return async (request, response, url) => {
    const path = url.pathname.slice(PREFIX.length);
    if (path === OTLP) return traces(request, response, url);
    const meter = new ReplyMeter(() => response.destroy());
    void closed(response).then(() => meter.release());
    const [status, body] = await answer(request, path, url, meter).catch(
      (error: unknown): Reply => [
        error instanceof ExpectedError ? refusalStatus(response, error) : 500,
        { message: presentError(error, services.log).message },
      ],
    );
    meter.send(jsonBytes(body));
    if (body === undefined) response.writeHead(status).end();
    else sendJson(response, status, body);
  };
}

export const uploadHandler =
  ({ db, links }: Services): Handler =>
  async (request, response, url) => {
    await receiveUpload(db, await openLink({ db, links }, url.pathname), () => readBody(request, MAX_MEDIA_BYTES));
    response.writeHead(200).end();
  };
