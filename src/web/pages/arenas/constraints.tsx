import { useState } from 'react';
import { graphql } from '../../../sdk/graphql.ts';
import { useAction, useView } from '../../api/hooks.ts';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Form } from '../../ui/form.tsx';
import { Card, Facts } from '../../ui/page.tsx';
import { Notice } from '../../ui/states.tsx';
import { type Arena, UpdateArena } from './arena.ts';
import { ConstraintInputs, constraintsOf, describeConstraints, typedConstraints } from './constraint-fields.tsx';

const WhatIf = graphql(`
  query ArenaUnderConstraints($id: ID!, $constraints: ArenaConstraintsInput) {
    node(id: $id) { __typename ... on Arena { ranking(constraints: $constraints) { headline } } }
  }
`);

function ConstraintsDialog({ arena: { id, stored }, onClose }: { arena: Arena; onClose(): void }) {
  const [typed, setTyped] = useState(typedConstraints(stored.criteria.constraints));
  const constraints = constraintsOf(typed);
  const { node } = useView(WhatIf, { id, constraints }).data ?? {};
  const { run, busy, error } = useAction(UpdateArena);
  const save = async () => (await run({ input: { id, criteria: { constraints } } })) && onClose();
  return (
    <Dialog
      shape="wide"
      title="Constraints"
      description="A model that breaks one is disqualified. Saving ranks the stored results again, and calls no model."
      onClose={onClose}
    >
      <Form needs="WRITE" onSubmit={save} submitLabel="Save" busy={busy} error={error}>
        <ConstraintInputs value={typed} onChange={setTyped} />
        <Notice>With these: {node?.__typename === 'Arena' ? node.ranking.headline : '…'}</Notice>
      </Form>
    </Dialog>
  );
}

export function ConstraintsCard({ arena }: { arena: Arena }) {
  const [editing, setEditing] = useState(false);
  const facts = describeConstraints(arena.stored.criteria.constraints);
  return (
    <Card
      title="Constraints"
      actions={
        <Button variant="ghost" needs="WRITE" aria-label="Change the constraints" onClick={() => setEditing(true)}>
          Change
        </Button>
      }
    >
      {Object.keys(facts).length > 0 ? <Facts facts={facts} /> : <p className="muted">None.</p>}
      {editing && <ConstraintsDialog arena={arena} onClose={() => setEditing(false)} />}
    </Card>
  );
}
