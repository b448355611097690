import type { JsonObject } from '../../base/json.ts';
import { timedOut } from '../limits.ts';
import { START_TIMEOUT_MS } from './limits.ts';
import { LineProcess, type LineProgram } from './line-process.ts';

const PROTOCOL = 1;

/** A process that is starting. `loaded` gives its reply to `load`, or a fault, after which the process has ended. */
export interface Starting {
  child: LineProcess;
  loaded: Promise<{ reply: JsonObject } | { fault: string }>;
}

export function start(program: LineProgram, request: JsonObject): Starting {
  const child = new LineProcess(program);
  return { child, loaded: load(child, request) };
}

async function load(child: LineProcess, request: JsonObject): Starting['loaded'] {
  const id = child.nextId();
  const line = JSON.stringify({ type: 'load', id, protocol: PROTOCOL, ...request });
  const { replies, fault } = await child.exchange(line, [id], {
    ms: START_TIMEOUT_MS,
    fault: timedOut(START_TIMEOUT_MS),
  });
  const reply = replies[0]?.fields;
  if (reply && reply.error == null) return { reply };
  await child.close();
  if (reply) return { fault: String(reply.error) };
  return { fault: `${fault}${child.lastOutput && ` It printed: ${child.lastOutput}`}` };
}
