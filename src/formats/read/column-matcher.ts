import { badInput } from '../../base/errors.ts';
import { didYouMean } from '../../base/suggest.ts';
import { quoted } from '../../base/words.ts';
import { MAX_COLUMNS } from '../limits.ts';
import { type Column, JSON_SUFFIX, quotedNames, type SourceRecord } from '../record.ts';

/** Each field's usual column names, best match first. Names that match equally well share a string, between spaces. */
export type FieldNames<Field extends string> = Record<Field, readonly string[]>;

export type ColumnMapping<Field extends string> = { [field in Field]?: string | null };

export interface ColumnUse {
  column: string;
  field: string;
}

export interface Layout<Field extends string> {
  /** Each field's position among the columns. */
  fields: Map<Field, number>;
  /** The positions of the columns that go to metadata. */
  others: number[];
}

/** Drops case and punctuation, so that "Expected Doc-IDs" matches "expected_doc_ids". */
export const plainName = (name: string): string => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '') || name;

export const plainNames = (ranks: readonly string[]): Set<string> =>
  new Set(ranks.flatMap((rank) => rank.split(' ')).map(plainName));

/** Decides which column holds which field. In JSON and YAML each record may bring other columns. */
export class ColumnMatcher<Field extends string> {
  readonly #fileName: string;
  readonly #usual = new Map<string, { field: Field; rank: number }>();
  readonly #mapped = new Map<Field, string>();
  readonly #mappedNames = new Set<string>();
  readonly #ignored: ReadonlySet<string>;
  /** A column that loses to another in one record must not stand in for it in the next. */
  readonly #outranked = new Set<string>();
  readonly #uses = new Map<string, Field | 'other' | 'ignored'>();
  readonly #found = new Set<Field>();

  constructor(fileName: string, names: FieldNames<Field>, mapping: ColumnMapping<Field>, ignored: ReadonlySet<string>) {
    this.#fileName = fileName;
    this.#ignored = ignored;
    for (const field of Object.keys(names) as Field[]) {
      const mapped = mapping[field];
      if (mapped) {
        const name = mapped.endsWith(JSON_SUFFIX) ? mapped.slice(0, -JSON_SUFFIX.length) : mapped;
        this.#mapped.set(field, name);
        this.#mappedNames.add(plainName(name));
      }
      for (const [rank, spellings] of names[field].entries()) {
        for (const name of plainNames([spellings])) this.#usual.set(name, { field, rank });
      }
    }
  }

  isKnown(name: string): boolean {
    const plain = plainName(name);
    return this.#usual.has(plain) || this.#mappedNames.has(plain);
  }

  /** The columns and paths that the mapping names. */
  get mappedNames(): string[] {
    return [...this.#mapped.values()];
  }

  /** Whether the name is a usual one for a field that the mapping takes from elsewhere. */
  isOverridden(name: string): boolean {
    const match = this.#usual.get(plainName(name));
    return match !== undefined && this.#mapped.has(match.field);
  }

  found(field: Field): boolean {
    return this.#found.has(field);
  }

  get uses(): ReadonlyMap<string, Field | 'other' | 'ignored'> {
    return this.#uses;
  }

  /** The layout for each set of columns in a batch. */
  layouts(records: SourceRecord[]): Map<readonly Column[], Layout<Field>> {
    const shapes = [...new Set(records.map(({ columns }) => columns))];
    for (const columns of shapes) this.#rank(columns);
    return new Map(shapes.map((columns) => [columns, this.#layout(columns)]));
  }

  /** Throws if the mapping names a column that no record so far has had. */
  checkMapping(): void {
    const names = [...this.#uses.keys()];
    for (const [field, name] of this.#mapped) {
      if (this.#found.has(field)) continue;
      const cause = `there is no column ${quoted(name)} to read ${field} from.${didYouMean(name, names)}`;
      throw badInput(`${this.#fileName}: ${cause} The columns are ${quotedNames(names)}.`);
    }
  }

  #matchOf(name: string): { field: Field; rank: number } | undefined {
    const plain = plainName(name);
    const match = this.#usual.get(plain);
    return match && !this.#mapped.has(match.field) && !this.#mappedNames.has(plain) ? match : undefined;
  }

  #rank(columns: readonly Column[]): void {
    const matches = columns.flatMap(({ name }) => {
      const match = this.#matchOf(name);
      return match ? [{ name, ...match }] : [];
    });
    const winners = new Map<Field, { name: string; rank: number }>();
    for (const match of matches.sort((a, b) => a.rank - b.rank)) {
      const winner = winners.get(match.field);
      if (!winner) winners.set(match.field, match);
      else if (winner.rank < match.rank && this.#uses.get(match.name) !== match.field) this.#outranked.add(match.name);
      else {
        throw badInput(
          `${this.#fileName}: the columns ${quoted(winner.name)} and ${quoted(match.name)} could both be the ` +
            `${match.field}. Rename one, or choose with the column mapping.`,
        );
      }
    }
  }

  #layout(columns: readonly Column[]): Layout<Field> {
    const fields = new Map<Field, number>();
    for (const [field, wanted] of this.#mapped) {
      const exact = columns.findIndex(({ name }) => name === wanted);
      const at = exact >= 0 ? exact : columns.findIndex(({ name }) => plainName(name) === plainName(wanted));
      if (at >= 0) fields.set(field, at);
    }
    const others: number[] = [];
    for (const [at, { name }] of columns.entries()) {
      const match = this.#outranked.has(name) ? undefined : this.#matchOf(name);
      if (match) fields.set(match.field, at);
      const field = match?.field ?? [...this.#mapped.keys()].find((mapped) => fields.get(mapped) === at);
      const use = field ?? (this.#ignored.has(plainName(name)) ? 'ignored' : 'other');
      if (use === 'other') others.push(at);
      if (field || this.#uses.size < MAX_COLUMNS) this.#uses.set(name, use);
    }
    for (const field of fields.keys()) this.#found.add(field);
    return { fields, others };
  }
}
