// Gives evaluators the secrets that they declare and were granted, and hides the values in all that comes back.
import { quoted } from '../base/words.ts';
import { SHORTEST_SECRET } from './limits.ts';
import type { PluginSource } from './sources.ts';

/** How the place is marked where a long text was cut: by this host, by Node and by Python. */
const CUT = /(…|['"`]?\.\.\.)/;

/** The ways in which a value gets into an error by accident, as when a request's address or body is quoted. */
function spellingsOf(value: string): string[] {
  const whole = [value, JSON.stringify(value).slice(1, -1), encodeURIComponent(value.toWellFormed())];
  const base64 = Buffer.from(value).toString('base64').replace(/=+$/, '');
  const lines = value.split('\n').map((line) => line.trim());
  return [...whole, base64, ...lines].filter((spelling) => spelling.length >= SHORTEST_SECRET);
}

export class Secrets {
  readonly #values = new Map<string, string>();
  /** Longest first, so that a secret which holds another is hidden whole. */
  readonly #spellings: { text: string; mask: string }[];

  constructor(sources: Pick<PluginSource, 'secrets'>[], environment: NodeJS.ProcessEnv) {
    for (const name of sources.flatMap(({ secrets = [] }) => secrets)) {
      const value = environment[name];
      if (value?.trim()) this.#values.set(name, value);
    }
    this.#spellings = [...this.#values]
      .flatMap(([name, value]) => [...new Set(spellingsOf(value))].map((text) => ({ text, mask: `[secret ${name}]` })))
      .sort((a, b) => b.text.length - a.text.length);
  }

  get any(): boolean {
    return this.#spellings.length > 0;
  }

  /** Why an evaluator cannot have the secrets that it declares. A process that scores nothing needs no values. */
  problemFor(kind: string, names: string[], source: PluginSource, scores: boolean): string | undefined {
    const refused = names.filter((name) => !source.secrets?.includes(name));
    if (refused.length > 0) {
      const entry = `{ source: ${quoted(source.source)}, secrets: [${[...(source.secrets ?? []), ...refused].join(', ')}] }`;
      return `${kind} needs ${listed(refused)}, which its source is not granted. If you trust it with that, list it under "plugins:" in evalgraph.yaml as ${entry}.`;
    }
    if (!scores) return undefined;
    const unset = names.filter((name) => !this.#values.has(name));
    if (unset.length > 0)
      return `${kind} needs ${listed(unset)}, which this process's environment does not set. Set it for every process that scores.`;
    const short = names.filter((name) => (this.#values.get(name) ?? '').length < SHORTEST_SECRET);
    if (short.length > 0)
      return `${kind} needs ${listed(short)}, whose value has fewer than ${SHORTEST_SECRET} characters and so could not be told from other text and hidden. Put a setting that is no secret in the evaluator's config.`;
    return undefined;
  }

  valuesOf(names: string[]): Record<string, string> {
    return Object.fromEntries([...this.#values].filter(([name]) => names.includes(name)));
  }

  /** Hides every granted secret, whichever plugin it was granted to, since ordinary plugins share a process. */
  hideIn(text: string): string {
    let hidden = text;
    for (const { text: spelling, mask } of this.#spellings) hidden = hidden.replaceAll(spelling, mask);
    if (!this.any) return hidden;
    // The parts at odd places are the marks themselves.
    const parts = hidden.split(CUT);
    for (let at = 1; at < parts.length; at += 2) {
      const before = parts[at - 1] ?? '';
      const { length, mask } = this.startAtEndOf(before);
      if (length >= SHORTEST_SECRET) parts[at - 1] = `${before.slice(0, -length)}${mask}`;
      parts[at + 1] = this.#hideEndAtStartOf(parts[at + 1] ?? '');
    }
    return parts.join('');
  }

  /** Python shortens a value by cutting out its middle, which leaves its end after the mark. */
  #hideEndAtStartOf(text: string): string {
    if (text.length < SHORTEST_SECRET) return text;
    const opening = text.slice(0, SHORTEST_SECRET);
    for (const { text: spelling, mask } of this.#spellings)
      for (let at = spelling.indexOf(opening); at >= 0; at = spelling.indexOf(opening, at + 1))
        if (text.startsWith(spelling.slice(at))) return `${mask}${text.slice(spelling.length - at)}`;
    return text;
  }

  /** A copy of a JSON value with the secrets hidden in its texts and keys. */
  hideInJson<Value>(value: Value): Value {
    if (typeof value === 'string') return this.hideIn(value) as Value;
    if (!this.any || typeof value !== 'object' || value === null) return value;
    if (Array.isArray(value)) return value.map((entry) => this.hideInJson(entry)) as Value;
    const entries = Object.entries(value).map(([key, entry]) => [this.hideIn(key), this.hideInJson(entry)]);
    return Object.fromEntries(entries);
  }

  /** The longest start of a secret with which the text ends. */
  startAtEndOf(text: string): { length: number; mask: string } {
    let longest = { length: 0, mask: '' };
    for (const { text: spelling, mask } of this.#spellings) {
      const first = spelling.charAt(0);
      let at = text.indexOf(first, text.length - spelling.length);
      while (at >= 0 && !spelling.startsWith(text.slice(at))) at = text.indexOf(first, at + 1);
      if (at >= 0 && text.length - at > longest.length) longest = { length: text.length - at, mask };
    }
    return longest;
  }
}

const listed = (names: string[]): string => `the secret${names.length > 1 ? 's' : ''} ${names.join(', ')}`;
