import type { Document, Node, Scalar, YAMLMap } from 'yaml';
import { type Alias, isAlias, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument } from 'yaml';
import { badInput } from '../base/errors.ts';
import { isObject, type Json, type JsonObject } from '../base/json.ts';
import { numberOrDigits } from './json.ts';
import { checkFileSize, MAX_DEPTH, MIB } from './limits.ts';
import { quoted } from './record.ts';

export interface YamlDocument {
  value: Json;
  /** The line of a key or list entry, counted from 1. */
  lineOf(path: (string | number)[]): number | undefined;
}

/** What aliases may add: a string costs its length, and every value 64 more. */
const MAX_ALIAS_COST = 64 * MIB;
const DECIMAL = /^[-+]?(0|[1-9]\d*|(?=\.\d))(\.\d*)?(e[-+]?\d+)?$/i;

const ADVICE: Record<string, string> = {
  TAB_AS_INDENT: 'this line is indented with a tab, which YAML does not allow. Indent with spaces.',
  MULTIPLE_DOCS: 'a second YAML document starts here. Remove the "---" and keep everything in one.',
  BLOCK_AS_IMPLICIT_KEY: 'this is not valid YAML. Check the indentation, and put text that holds ": " in quotes.',
  RESOURCE_EXHAUSTION: `this is nested more than ${MAX_DEPTH} levels deep.`,
};

/** Forms such as 007, 0x1F and .nan stay as they were typed. */
function scalarValue({ value, source = '' }: Scalar): Json {
  if (typeof value === 'number') return DECIMAL.test(source) ? numberOrDigits(source.replace(/^\+/, '')) : source;
  return value === null || typeof value === 'string' || typeof value === 'boolean' ? value : source;
}

const keyName = (key: unknown): string | undefined => (isScalar(key) ? (key.source ?? String(key.value)) : undefined);

/** The library's own conversion takes quadratic time over many keys or aliases, and names no line. */
function toJson(document: Document, fault: (node: unknown, cause: string) => Error): Json {
  const anchors = new Map<string, Node>();
  const targets = new Map<Alias, Node>();
  let aliasCost = 0;

  function convert(node: unknown, depth: number, through?: Alias): Json {
    if (!isNode(node)) return null;
    if (depth > MAX_DEPTH) throw fault(through ?? node, `this is nested more than ${MAX_DEPTH} levels deep.`);
    if (through) {
      aliasCost += 64 + (isScalar(node) ? (node.source?.length ?? 0) : 0);
      if (aliasCost > MAX_ALIAS_COST) throw fault(through, 'aliases repeat too much data. Write the values out.');
    } else if (node.anchor) anchors.set(node.anchor, node);

    if (isAlias(node)) {
      const target = targets.get(node) ?? anchors.get(node.source);
      if (!target) throw fault(node, `*${node.source} names no anchor above it. If it is text, put it in quotes.`);
      targets.set(node, target);
      return convert(target, depth, through ?? node);
    }
    if (isScalar(node)) return scalarValue(node);
    return isSeq(node) ? node.items.map((item) => convert(item, depth + 1, through)) : convertMap(node, depth, through);
  }

  function convertMap(node: YAMLMap, depth: number, through?: Alias): JsonObject {
    const own = new Map<string, Json>();
    let merged: [string, Json][] = [];
    for (const pair of node.items) {
      const name = keyName(pair.key);
      if (name === undefined) throw fault(pair.key ?? node, 'a key must be text. Put text such as {{name}} in quotes.');
      if (own.has(name)) throw fault(pair.key, `the key ${quoted(name)} appears twice. Remove or rename one.`);
      if (through) aliasCost += name.length;
      const value = convert(pair.value, depth + 1, through);
      if (name === '<<' && isScalar(pair.key) && pair.key.type === 'PLAIN') {
        const sources = [value].flat();
        if (!sources.every(isObject)) throw fault(pair.key, '"<<" merges mappings only, as in "<<: *defaults".');
        merged = [...sources.reverse().flatMap((source) => Object.entries(source)), ...merged];
      } else own.set(name, value);
    }
    return Object.fromEntries([...merged, ...own]);
  }

  return convert(document.contents, 0);
}

function nodeAt(document: Document, path: (string | number)[]): unknown {
  let node: unknown = document.contents;
  let start = node;
  for (const step of path) {
    if (isAlias(node)) node = node.resolve(document);
    const pair = isMap(node) ? node.items.find(({ key }) => keyName(key) === String(step)) : undefined;
    node = isSeq(node) ? node.items[Number(step)] : pair?.value;
    start = pair?.key ?? node;
  }
  return start;
}

/** Reads one YAML (or JSON) document. `name` is what errors call the file. */
export function parseYamlDocument(text: string, name: string): YamlDocument {
  checkFileSize(name, text.length, 'YAML');
  const lineCounter = new LineCounter();
  const source = text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
  const document = parseDocument(source, { lineCounter, prettyErrors: false, uniqueKeys: false, schema: 'core' });
  const lineOfNode = (node: unknown): number | undefined =>
    isNode(node) && node.range ? lineCounter.linePos(node.range[0]).line : undefined;

  const [error] = document.errors;
  if (error) {
    const cause = ADVICE[error.code] ?? `this is not valid YAML (${error.message}).`;
    throw badInput(`${name}, line ${lineCounter.linePos(error.pos[0]).line}: ${cause}`);
  }
  return {
    value: toJson(document, (node, cause) => badInput(`${name}, line ${lineOfNode(node) ?? 1}: ${cause}`)),
    lineOf: (path) => lineOfNode(nodeAt(document, path)),
  };
}
