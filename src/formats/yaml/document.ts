import type { Document, Node, Pair, Scalar, YAMLMap } from 'yaml';
import { type Alias, isAlias, isMap, isNode, isScalar, isSeq, LineCounter } from 'yaml';
import { badInput } from '../../base/errors.ts';
import { isObject, type Json, type JsonObject } from '../../base/json.ts';
import { quoted } from '../../base/words.ts';
import { numberOrDigits } from '../json.ts';
import { checkFileSize, MAX_DEPTH, MIB } from '../limits.ts';
import { yamlDocuments } from './syntax.ts';

export interface YamlDocument {
  value: Json;
  /** The line of a key or list entry, counted from 1. */
  lineOf(path: (string | number)[]): number | undefined;
}

/** Limits the data that aliases may add. Each value costs 64, and a string costs its length too. */
const MAX_ALIAS_COST = 64 * MIB;
const DECIMAL = /^[-+]?(0|[1-9]\d*|(?=\.\d))(\.\d*)?(e[-+]?\d+)?$/i;

const ADVICE: Record<string, string> = {
  TAB_AS_INDENT: 'this line is indented with a tab, which YAML does not allow. Indent with spaces.',
  BLOCK_AS_IMPLICIT_KEY: 'this is not valid YAML. Check the indentation, and put text that holds ": " in quotes.',
};

const NO_BREAK_SPACE =
  'a no-break space stands where YAML needs a plain one, as in text copied from a web page. Type it again.';

/** Finds the real mistake in a line, for cases where the parser reports only its consequence. */
function adviceFor(line: string): string | undefined {
  if (line.startsWith('```')) return 'this is a Markdown code fence. Remove it, and the one that closes it.';
  if (/^ *\t/.test(line)) return ADVICE.TAB_AS_INDENT;
  return /(^ *-?|:)\u00A0/.test(line) ? NO_BREAK_SPACE : undefined;
}

/** Finds typos that are valid YAML, and would be read as keys that nobody meant. */
function typoIn({ key, value }: Pair, name: string): string | undefined {
  if (!isScalar(key) || key.type !== 'PLAIN') return undefined;
  if (/(^|:)\u00A0/.test(name)) return NO_BREAK_SPACE;
  if (value !== null) return undefined;
  return `${quoted(name)} is read as a key with no value. Put a space after each colon, and text that holds a comma in quotes.`;
}

/** Forms such as 007, 0x1F and .nan stay as they were typed. */
function scalarValue({ value, source = '' }: Scalar): Json {
  if (typeof value === 'number') return DECIMAL.test(source) ? numberOrDigits(source.replace(/^\+/, '')) : source;
  return value === null || typeof value === 'string' || typeof value === 'boolean' ? value : source;
}

const keyName = (key: unknown): string | undefined => (isScalar(key) ? (key.source ?? String(key.value)) : undefined);

/** The library's own conversion takes quadratic time over many keys or aliases, and names no line. */
function toJson(document: Document, errorAt: (node: unknown, cause: string) => Error): Json {
  const anchors = new Map<string, Node>();
  const targets = new Map<Alias, Node>();
  let aliasCost = 0;

  function convert(node: unknown, depth: number, viaAlias?: Alias): Json {
    if (!isNode(node)) return null;
    if (depth > MAX_DEPTH) throw errorAt(viaAlias ?? node, `this is nested more than ${MAX_DEPTH} levels deep.`);
    if (viaAlias) {
      aliasCost += 64 + (isScalar(node) ? (node.source?.length ?? 0) : 0);
      if (aliasCost > MAX_ALIAS_COST) throw errorAt(viaAlias, 'aliases repeat too much data. Write the values out.');
    } else if (node.anchor) anchors.set(node.anchor, node);

    if (isAlias(node)) {
      const target = targets.get(node) ?? anchors.get(node.source);
      if (!target) throw errorAt(node, `*${node.source} names no anchor above it. If it is text, put it in quotes.`);
      targets.set(node, target);
      return convert(target, depth, viaAlias ?? node);
    }
    if (isScalar(node)) return scalarValue(node);
    return isSeq(node)
      ? node.items.map((item) => convert(item, depth + 1, viaAlias))
      : convertMap(node, depth, viaAlias);
  }

  function convertMap(node: YAMLMap, depth: number, viaAlias?: Alias): JsonObject {
    const own = new Map<string, Json>();
    let merged: [string, Json][] = [];
    for (const pair of node.items) {
      const name = keyName(pair.key);
      if (name === undefined)
        throw errorAt(pair.key ?? node, 'a key must be text. Put text such as {{name}} in quotes.');
      const typo = typoIn(pair, name);
      if (typo) throw errorAt(pair.key, typo);
      if (own.has(name)) throw errorAt(pair.key, `the key ${quoted(name)} appears twice. Remove or rename one.`);
      if (viaAlias) aliasCost += name.length;
      const value = convert(pair.value, depth + 1, viaAlias);
      if (name === '<<' && isScalar(pair.key) && pair.key.type === 'PLAIN') {
        const sources = [value].flat();
        if (!sources.every(isObject)) throw errorAt(pair.key, '"<<" merges mappings only, as in "<<: *defaults".');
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
  const [document, second] = yamlDocuments(source, name, lineCounter);
  if (!document) return { value: null, lineOf: () => undefined };
  const lineOfNode = (node: unknown): number | undefined =>
    isNode(node) && node.range ? lineCounter.linePos(node.range[0]).line : undefined;

  const [error] = document.errors;
  if (error) {
    const { line } = lineCounter.linePos(error.pos[0]);
    const cause =
      adviceFor(source.slice(lineCounter.lineStarts[line - 1], lineCounter.lineStarts[line])) ??
      ADVICE[error.code] ??
      `this is not valid YAML (${error.message}).`;
    throw badInput(`${name}, line ${line}: ${cause}`);
  }
  if (second) {
    const cause = 'a second YAML document starts here. Remove the "---" and keep everything in one.';
    throw badInput(`${name}, line ${lineCounter.linePos(second.range[0]).line}: ${cause}`);
  }
  return {
    value: toJson(document, (node, cause) => badInput(`${name}, line ${lineOfNode(node) ?? 1}: ${cause}`)),
    lineOf: (path) => lineOfNode(nodeAt(document, path)),
  };
}
