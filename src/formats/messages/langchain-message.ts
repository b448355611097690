// The three ways in which LangChain's messages are written as JSON.
import { isObject, type JsonObject } from '../../base/json.ts';

const ROLES = new Map([
  ['human', 'user'],
  ['ai', 'assistant'],
  ['system', 'system'],
  ['tool', 'tool'],
  ['function', 'tool'],
]);

/** The fields of an object in LangChain's own serialisation. */
export const constructorFields = (value: JsonObject): JsonObject | undefined =>
  value.lc !== undefined && isObject(value.kwargs) ? value.kwargs : undefined;

/** A message's fields with its role, or undefined for any other object. */
export function langChainMessage(value: JsonObject): JsonObject | undefined {
  const constructed = constructorFields(value);
  const type = constructed && Array.isArray(value.id) ? value.id.at(-1) : value.type;
  if (typeof type !== 'string') return undefined;
  const fields = constructed ?? (isObject(value.data) ? value.data : value);
  const role = ROLES.get(type.replace(/Message(Chunk)?$/, '').toLowerCase());
  if (!role || !('content' in fields)) return undefined;
  const extra = isObject(fields.additional_kwargs) ? fields.additional_kwargs : {};
  return { reasoning_content: extra.reasoning_content ?? null, ...fields, role };
}
