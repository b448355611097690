// From a monitor to the traces page, with the last day's worst traces first.
import type { Json } from '../../../base/json.ts';
import { isObject } from '../../ui/value.tsx';
import type { Monitor } from './monitor.tsx';

type Params = [name: string, value: string][];

/** Undefined for a condition that the traces page has no parameter for. */
function paramsOf(name: string, value: Json): Params | undefined {
  if (isObject(value)) {
    const fields = Object.entries(value);
    if (fields.some(([, held]) => typeof held === 'object')) return undefined;
    return fields.map(([key, held]) => [`${name}.${key}`, String(held)]);
  }
  if (!Array.isArray(value)) return [[name, String(value)]];
  return name === 'tags' && !value.some((tag) => String(tag).includes(',')) ? [[name, value.join()]] : undefined;
}

function worstFirst({ figure, scoreName, scale }: Monitor): Record<string, string> {
  if (figure === 'ERROR_RATE') return { show: 'errors' };
  if (figure === 'LATENCY') return { sort: 'duration' };
  if (figure === 'COST') return { sort: 'cost' };
  const sort = `score.${scoreName}`;
  if (figure === 'PASS_RATE') return { show: 'failed', sort, direction: 'asc' };
  return { sort, direction: scale && scale.best < scale.worst ? 'desc' : 'asc' };
}

/** A filter that the page cannot express has no link rather than a wrong one. */
export function linkToTraces(projectPath: string, monitor: Monitor): string | undefined {
  const conditions = Object.entries(isObject(monitor.filter) ? monitor.filter : {});
  const parts = conditions.map(([name, value]) => (value === null ? [] : paramsOf(name, value)));
  if (parts.includes(undefined)) return undefined;
  const filter = Object.fromEntries(parts.flatMap((part) => part ?? []));
  return `${projectPath}/traces?${new URLSearchParams({ ...filter, ...worstFirst(monitor), range: '24h' })}`;
}
