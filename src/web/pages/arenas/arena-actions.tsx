import { useState } from 'react';
import { useNavigate } from 'react-router';
import { graphql } from '../../../sdk/graphql.ts';
import { useAction } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Checkbox, Form } from '../../ui/form.tsx';
import { counted } from '../../ui/format.ts';
import { RemoveButton } from '../../ui/remove-button.tsx';
import { RenameButton } from '../../ui/rename-button.tsx';
import { type Arena, UpdateArena } from './arena.ts';
import { BudgetFields, budgetsOf } from './budget-fields.tsx';

const Stop = graphql(
  `mutation StopArena($id: ID!) { finishArena(input: { id: $id, stopReason: "It was stopped from the dashboard." }) { id } }`,
);
const Resume = graphql(`mutation ResumeArena($input: ResumeArenaInput!) { resumeArena(input: $input) { id } }`);
const Delete = graphql(`mutation DeleteArena($id: ID!) { deleteArena(id: $id) { deletedId } }`);

function ResumeDialog({ arena, onClose }: { arena: Arena; onClose(): void }) {
  const { maxRunUsd, maxModelUsd } = arena.budgets ?? {};
  const [budgets, setBudgets] = useState({
    maxRunUsd: String(maxRunUsd ?? ''),
    maxModelUsd: String(maxModelUsd ?? ''),
  });
  const [stopEarly, setStopEarly] = useState(arena.stopEarly && arena.status === 'STOPPED');
  const { run, busy, error } = useAction(Resume);
  const resume = async () =>
    (await run({ input: { id: arena.id, stopEarly, budgets: budgetsOf(budgets) } })) && onClose();
  return (
    <Dialog
      title={`Resume ${arena.name}`}
      description="It makes only the calls that are missing or failed. What has been spent counts against the budget."
      onClose={onClose}
    >
      <Form needs="WRITE" onSubmit={resume} submitLabel="Resume" busy={busy} error={error}>
        <div className="field-grid">
          <BudgetFields value={budgets} onChange={setBudgets} />
        </div>
        <Checkbox label="Drop models that can no longer win" checked={stopEarly} onChange={setStopEarly} />
      </Form>
    </Dialog>
  );
}

/** A model that was dropped or stopped, or whose calls or scores failed, leaves work in an arena that has completed. */
const hasWorkLeft = ({ status, entries }: Arena): boolean =>
  status === 'STOPPED' ||
  entries.some(
    ({ experiment: { missingOutputCount, failedOutputCount, runs } }) =>
      missingOutputCount + failedOutputCount > 0 || runs.some(({ summary }) => summary.errors > 0),
  );

export function ArenaActions({ arena }: { arena: Arena }) {
  const { path } = useProject();
  const navigate = useNavigate();
  const [resuming, setResuming] = useState(false);
  const { id, name, description, status, runsOnServer, entries } = arena;
  const what = `the arena ${name}`;
  return (
    <>
      {status === 'RUNNING' && (
        <RemoveButton
          mutation={Stop}
          id={id}
          what={what}
          verb="Stop"
          description="It is ranked on the cases that all its models have finished, and can be resumed."
          warning={
            runsOnServer ? undefined : 'A command runs this arena. If that is still going, press Ctrl-C there too.'
          }
        />
      )}
      {status !== 'RUNNING' && runsOnServer && hasWorkLeft(arena) && (
        <Button variant="primary" needs="WRITE" onClick={() => setResuming(true)}>
          Resume
        </Button>
      )}
      <RenameButton
        mutation={UpdateArena}
        what={what}
        name={name}
        description={description}
        hint={runsOnServer ? undefined : 'The arena commands find it by the name in its config.'}
        variables={(typed) => ({ input: { id, ...typed } })}
      />
      <RemoveButton
        mutation={Delete}
        id={id}
        what={what}
        description={`This also deletes its ${counted(entries.length, 'experiment')}, and cannot be undone.`}
        onDone={() => navigate(`${path}/arenas`)}
      />
      {resuming && <ResumeDialog arena={arena} onClose={() => setResuming(false)} />}
    </>
  );
}
