import { Link } from 'react-router';
import { graphql, type ResultOf } from '../../../sdk/graphql.ts';
import { Dialog } from '../../ui/dialog.tsx';
import { formatTime, sentenceCase } from '../../ui/format.ts';
import { Facts } from '../../ui/page.tsx';
import { TextDiff } from '../../ui/text-diff.tsx';
import { isObject, Value } from '../../ui/value.tsx';

export const EntryFields = graphql(`
  fragment ActivityFields on Activity { number createdAt projectSlug actorKind actorName action subjectType subjectId summary before after }
`);

export type Entry = ResultOf<typeof EntryFields>;

export function Actor({ entry: { actorKind, actorName } }: { entry: Entry }) {
  if (actorKind === 'OPERATOR') return <span className="muted">The operator</span>;
  return (
    <>
      {actorKind === 'KEY' && <span className="muted">Key </span>}
      {actorName}
    </>
  );
}

/** "samplingRate" becomes "Sampling rate". One with a space holds a user's name for something, which stays as it is. */
const labelOf = (setting: string): string =>
  setting.includes(' ')
    ? setting.replace(/^./, (first) => first.toUpperCase())
    : sentenceCase(setting.replace(/[A-Z]/g, '_$&'));

export function EntryDialog({ entry, onClose }: { entry: Entry; onClose(): void }) {
  const before = isObject(entry.before) ? entry.before : undefined;
  const after = isObject(entry.after) ? entry.after : undefined;
  const settings = Object.keys({ ...before, ...after });
  return (
    <Dialog shape="drawer" title={entry.summary} onClose={onClose}>
      <Facts facts={{ Who: <Actor entry={entry} />, When: formatTime(entry.createdAt), Project: entry.projectSlug }} />
      {entry.subjectType === 'ReleaseDecision' && entry.action !== 'DELETED' && (
        <Link to={`/p/${entry.projectSlug}/decisions/${entry.subjectId}`}>Open the decision</Link>
      )}
      {settings.map((setting) =>
        (before && after) || entry.action === 'CHANGED' ? (
          <TextDiff
            key={setting}
            labels={[`${labelOf(setting)}, before`, `${labelOf(setting)}, after`]}
            before={before?.[setting]}
            after={after?.[setting]}
          />
        ) : (
          <Value key={setting} label={labelOf(setting)} value={(before ?? after)?.[setting]} />
        ),
      )}
    </Dialog>
  );
}
