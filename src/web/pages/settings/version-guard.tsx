// What the pages of versioned things share, so that saving never replaces a version that its author has not seen.
import { useState } from 'react';
import type { Json } from '../../../base/json.ts';
import { useDrawer } from '../../api/drawer.ts';
import { useParam } from '../../api/hooks.ts';
import { Checkbox } from '../../ui/form.tsx';
import { Notice } from '../../ui/states.tsx';
import { TextDiff } from '../../ui/text-diff.tsx';

/** The first value that is there. A form is compared with what it was opened on, however its view is refreshed. */
export function useAsOpened<Value>(current: Value | null | undefined): Value | undefined {
  const [opened, keep] = useState(current ?? undefined);
  if (!opened && current) keep(current);
  return opened;
}

/** `guard` goes into the mutation's input, and `notice` into the form. Without `opened`, the name must be new. */
export function useVersionGuard<Saved extends { version: number }>(
  opened: Saved | undefined,
  latest: Saved | null | undefined,
  contentOf: (saved: Saved) => Json,
) {
  const [accepted, accept] = useState<number>();
  if (!opened) return { guard: { ifNew: true }, notice: null };
  if (!latest || latest.version <= opened.version)
    return { guard: { ifLatestVersion: latest?.version ?? 0 }, notice: null };
  const replacing = accepted === latest.version;
  const notice = (
    <>
      <Notice tone="unsure">
        Version {latest.version} has taken the place of version {opened.version}. Saving from here undoes its changes.
      </Notice>
      <TextDiff
        labels={[`Version ${opened.version}`, `Version ${latest.version}`]}
        before={contentOf(opened)}
        after={contentOf(latest)}
      />
      <Checkbox
        label={`Replace version ${latest.version} all the same`}
        checked={replacing}
        onChange={(checked) => accept(checked ? latest.version : undefined)}
      />
    </>
  );
  return { guard: { ifLatestVersion: (replacing ? latest : opened).version }, notice };
}

/** A list shows each name's latest version until the checkbox asks for all. */
export function useVersionFilter() {
  const [versions, setVersions] = useParam('versions');
  const all = versions === 'all';
  const checkbox = (
    <Checkbox label="Show earlier versions" checked={all} onChange={(checked) => setVersions(checked ? 'all' : null)} />
  );
  return { filter: { latest: !all }, checkbox };
}

/** Keeps the open version in the address, as in `?policy=release&version=2`. With no version, it is the latest. */
export function useOpenVersion(param: string) {
  const [name, show] = useDrawer(param, 'version');
  const [version] = useParam('version');
  const opened = name ? { name, version: /^\d{1,9}$/.test(version) ? Number(version) : null } : undefined;
  const open = (saved: { name: string; version: number } | null): void =>
    saved ? show(saved.name, { version: String(saved.version) }) : show(null);
  return [opened, open] as const;
}
