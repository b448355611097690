import type { InputFields } from './builder.ts';

export const REVISION = 'Changes when its settings do. Give it as `ifRevision` when you save an edit.';

const ifNew = (t: InputFields) => t.boolean({ description: 'Fails with CONFLICT if the name is taken.' });

export const ifLatestVersion = (t: InputFields) =>
  t.int({ description: "Fails with CONFLICT unless this is still the name's latest version." });

/** For a mutation that gives an existing name its next version. */
export const versionGuardFields = (t: InputFields) => ({ ifNew: ifNew(t), ifLatestVersion: ifLatestVersion(t) });

/** For a mutation that replaces what has the same name. */
export const revisionGuardFields = (t: InputFields) => ({
  ifNew: ifNew(t),
  ifRevision: t.string({ description: 'Fails with CONFLICT unless it exists and this is still its `revision`.' }),
});
