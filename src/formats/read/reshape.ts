// Gives a file's records the columns that the matcher looks for: a tool's export gets the usual names, and each
// path in the column mapping becomes a column.
import { badInput } from '../../base/errors.ts';
import type { Json } from '../../base/json.ts';
import { quoted } from '../../base/words.ts';
import { BadValue, type Column, type ReadContext, type SourceRecord } from '../record.ts';
import { findTool } from '../tools/index.ts';
import type { Convert, Fields, ToolContext } from '../tools/tool.ts';
import { type ColumnMatcher, plainName } from './column-matcher.ts';
import { findPath, follow, type Path } from './paths.ts';

/** A batch may start with failures, which show little of a tool's layout. */
const ROWS_TO_RECOGNISE = 50;
const MAX_CACHED_SHAPES = 1_000;

type Cell = [Column, Json | undefined];
type Matcher = Pick<ColumnMatcher<string>, 'mappedNames' | 'isOverridden'>;

/** Where each name of the mapping is found among one set of columns. */
interface Sources {
  columns: Set<number>;
  paths: Map<string, Path>;
}

const fieldsOf = ({ columns, values }: SourceRecord): Fields =>
  Object.fromEntries(columns.map(({ name }, at) => [name, values[at]]));

export class Reshaper {
  /** What the file was recognised as, such as "Inspect log". */
  tool: string | undefined;
  readonly #matcher: Matcher;
  readonly #context: ReadContext & ToolContext;
  readonly #sources = new WeakMap<readonly Column[], Sources>();
  readonly #shapes = new Map<string, Column[]>();
  readonly #followed = new Set<string>();
  readonly #deadEnds = new Map<string, string>();
  #convert: Convert | undefined;
  #looksForTool: boolean;

  constructor(matcher: Matcher, context: ReadContext & ToolContext, { raw }: { raw: boolean }) {
    this.#looksForTool = !raw;
    this.#matcher = matcher;
    this.#context = context;
  }

  reshape(records: SourceRecord[]): SourceRecord[] {
    if (this.#looksForTool) {
      const found = findTool(records.slice(0, ROWS_TO_RECOGNISE).map(fieldsOf), this.#context);
      this.tool = found?.name;
      this.#convert = found?.convert;
    }
    this.#looksForTool = false;
    if (!this.#convert && this.#matcher.mappedNames.length === 0) return records;
    return records.flatMap((record) => {
      try {
        return this.#reshaped(record) ?? [];
      } catch (error) {
        if (!(error instanceof BadValue)) throw error;
        this.#context.problems.add(record.place, error.message);
        return [];
      }
    });
  }

  /** Throws if a path has led nowhere in every record so far. */
  checkPaths(): void {
    for (const [path, message] of this.#deadEnds) if (!this.#followed.has(path)) throw badInput(message);
  }

  #reshaped(record: SourceRecord): SourceRecord | undefined {
    const sources = this.#sourcesIn(record.columns);
    if (!this.#convert && sources.paths.size === 0) return record;
    const own = record.columns.map((column, at): Cell => [column, record.values[at]]);
    const cells = this.#convert ? this.#converted(this.#convert(fieldsOf(record)), own, sources) : own;
    if (!cells) return undefined;
    for (const [name, { at, steps }] of sources.paths) {
      const found = follow(record.values[at], steps);
      if ('value' in found) {
        this.#followed.add(name);
        cells.push([{ name, text: false }, found.value]);
      } else if (!this.#deadEnds.has(name)) {
        this.#deadEnds.set(name, `${record.place}: the path ${quoted(name)} leads nowhere: ${found.deadEnd()}`);
      }
    }
    const columns = this.#shared(cells.map(([column]) => column));
    return { place: record.place, columns, values: cells.map(([, value]) => value), tool: this.tool };
  }

  /** The mapping names the file's own columns, and wins over what the tool's reader makes of them. */
  #converted(fields: Fields | undefined, own: Cell[], sources: Sources): Cell[] | undefined {
    if (!fields) return undefined;
    const byName = new Map(own.map((cell) => [cell[0].name, cell]));
    const mapped = own.filter((_, at) => sources.columns.has(at));
    const cells = Object.entries(fields).flatMap(([name, value]): Cell[] => {
      const original = byName.get(name);
      if (original && mapped.includes(original)) return [];
      if (original && original[1] === value) return [original];
      return value === undefined || this.#matcher.isOverridden(name) ? [] : [[{ name, text: false }, value]];
    });
    return [...cells, ...mapped];
  }

  #sourcesIn(columns: readonly Column[]): Sources {
    let sources = this.#sources.get(columns);
    if (sources) return sources;
    sources = { columns: new Set(), paths: new Map() };
    for (const wanted of this.#matcher.mappedNames) {
      const at = columns.findIndex(({ name }) => plainName(name) === plainName(wanted));
      const path = at < 0 ? findPath(wanted, columns) : undefined;
      if (at >= 0) sources.columns.add(at);
      if (path) sources.paths.set(wanted, path);
    }
    this.#sources.set(columns, sources);
    return sources;
  }

  /** The matcher works once for each array of columns, so records of one shape must share theirs. */
  #shared(columns: Column[]): Column[] {
    const shape = JSON.stringify(columns);
    const known = this.#shapes.get(shape);
    if (known) return known;
    if (this.#shapes.size >= MAX_CACHED_SHAPES) this.#shapes.clear();
    this.#shapes.set(shape, columns);
    return columns;
  }
}
