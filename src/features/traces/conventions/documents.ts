// The documents that a span retrieved or reranked.
import { isObject, type Json, type JsonObject } from '../../../base/json.ts';
import { constructorFields } from '../../../formats/messages/langchain-message.ts';
import { asList, asName, asObject } from '../../../formats/messages/values.ts';
import { asText, type Document } from '../../../plugin/index.ts';
import { first, flattened, under } from './attributes.ts';
import { recordedValue } from './content.ts';
import { CONVENTIONS, namedKind } from './fields.ts';
import { attributesWithEvents, type Recorded } from './genai-events.ts';

const KEYS = CONVENTIONS.flatMap(({ keys }) => keys.documents ?? []);

function documentOf(entry: Json): Document {
  if (!isObject(entry)) return { text: asText(entry) };
  const fields = constructorFields(entry) ?? { ...entry, ...under(entry, 'document') };
  const metadata = asObject(fields.metadata);
  return {
    id: asName(fields.id ?? first(metadata, 'doc_id', 'document_id', 'node_id', 'id')),
    text: asName(first(fields, 'content', 'text', 'page_content', 'pageContent')),
    title: asName(fields.title ?? metadata.title),
    score: typeof fields.score === 'number' ? fields.score : undefined,
    metadata: Object.keys(metadata).length > 0 ? metadata : undefined,
  };
}

/** What a retriever returned, if that is a list of documents. Bare text could as well be ids, so it does not count. */
export function documentsReturned(attributes: JsonObject): Document[] | undefined {
  const output = recordedValue(attributes, 'output');
  const list = isObject(output) ? output.documents : output;
  if (!Array.isArray(list) || !list.every(isObject)) return undefined;
  const documents = list.map(documentOf);
  return documents.every(({ id, text }) => (id ?? text) !== undefined) ? documents : undefined;
}

export function documentsOf(span: Recorded): Document[] {
  const attributes = attributesWithEvents(span);
  for (const key of KEYS) {
    const entries = [...asList(attributes[key]), ...flattened(attributes, key)];
    if (key in attributes || entries.length > 0) return entries.map(documentOf);
  }
  return (namedKind(attributes) === 'RETRIEVER' && documentsReturned(attributes)) || [];
}
