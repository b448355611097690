import { canonicalJson, isObject, type Json } from '../../../base/json.ts';
import { Notice } from '../../ui/states.tsx';
import { TextDiff } from '../../ui/text-diff.tsx';
import { arePlainMessages } from '../playground/draft.ts';

type Content = Record<'prompt' | 'model' | 'retrieval', Json>;

/** Each setting by its path. Messages are one text, so that one added in the middle does not shift the others. */
function settingsIn(value: Json, path: string): [string, Json][] {
  if (isObject(value)) return Object.entries(value).flatMap(([key, inner]) => settingsIn(inner, `${path}.${key}`));
  if (!arePlainMessages(value) || value.length === 0) return [[path, value]];
  return [[path, value.map(({ role, content }) => `[${role}]\n${content}`).join('\n\n')]];
}

export const settingsOf = ({ prompt, model, retrieval }: Content): Map<string, Json> =>
  new Map(Object.entries({ prompt, model, retrieval }).flatMap(([part, value]) => settingsIn(value, part)));

export function ConfigDiff({ labels, before, after }: { labels: [string, string]; before: Content; after: Content }) {
  const old = settingsOf(before);
  const changed = settingsOf(after);
  const paths = [...new Set([...old.keys(), ...changed.keys()])].filter(
    (path) => canonicalJson(old.get(path)) !== canonicalJson(changed.get(path)),
  );
  return (
    <section className="stack" aria-label="Differences">
      <Notice>{paths.length === 0 && 'The two have the same settings.'}</Notice>
      {paths.map((path) => (
        <div key={path} className="stack">
          <code>{path}</code>
          <TextDiff labels={labels} before={old.get(path)} after={changed.get(path)} />
        </div>
      ))}
    </section>
  );
}
