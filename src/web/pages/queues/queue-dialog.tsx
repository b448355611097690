import { Plus } from 'lucide-react';
import { useState } from 'react';
import { graphql } from '../../../sdk/graphql.ts';
import { useAction } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Checkbox, Form, Select, TextArea, TextField } from '../../ui/form.tsx';
import { type Draft, draftOf, inputOf, QuestionEditor } from './question-editor.tsx';
import type { Queue, Subject } from './queue.tsx';

const Create = graphql(
  'mutation CreateQueue($input: CreateReviewQueueInput!) { createReviewQueue(input: $input) { id } }',
);
const Update = graphql(
  'mutation UpdateQueue($input: UpdateReviewQueueInput!) { updateReviewQueue(input: $input) { id } }',
);

const SUBJECTS: { value: Subject; label: string }[] = [
  { value: 'TRACE', label: 'Traces' },
  { value: 'SPAN', label: 'Spans' },
  { value: 'SESSION', label: 'Sessions' },
  { value: 'RESULT', label: "An experiment's results" },
  { value: 'PAIR', label: 'Pairs of answers' },
];

const startingForm = (subject: Subject): Draft[] => [
  subject === 'PAIR'
    ? draftOf({ name: 'better', type: 'PREFERENCE', prompt: 'Which answer is better?' })
    : draftOf({
        name: 'verdict',
        type: 'LABEL',
        prompt: 'Is the answer good?',
        options: ['pass', 'fail'],
        passing: ['pass'],
      }),
  draftOf({ name: 'note', type: 'TEXT', prompt: 'Note' }),
];

interface QueueDialogProps {
  /** The one to edit. */
  queue?: Queue;
  /** What a new one may hold. */
  subjects?: Subject[];
  onCreated?(id: string): void;
  onClose(): void;
}

export function QueueDialog({ queue, subjects = queue && [queue.subject], onCreated, onClose }: QueueDialogProps) {
  const { id: projectId } = useProject();
  const [name, setName] = useState(queue?.name ?? '');
  const [subject, setSubject] = useState(subjects?.[0] ?? 'TRACE');
  const [instructions, setInstructions] = useState(queue?.instructions ?? '');
  const [reviewers, setReviewers] = useState(String(queue?.reviewsPerItem ?? 1));
  const [blind, setBlind] = useState(queue?.blind ?? true);
  const [stored] = useState(() => queue?.questions.map(draftOf));
  const [drafts, setDrafts] = useState(() => stored ?? startingForm(subject));
  const create = useAction(Create);
  const update = useAction(Update);
  const isBegun = Boolean(queue && queue.progress.reviews + queue.progress.finished > 0);

  function changeSubject(to: Subject): void {
    if ((to === 'PAIR') !== (subject === 'PAIR')) setDrafts(startingForm(to));
    setSubject(to);
  }
  async function submit(): Promise<void> {
    const questions = drafts.map((draft) => inputOf(draft, subject));
    const settings = { name, instructions, blind, questions, reviewsPerItem: Number(reviewers) };
    if (queue) return (await update.run({ input: { ...settings, id: queue.id } })) && onClose();
    const made = await create.run({ input: { ...settings, projectId, subject } });
    if (!made) return;
    onClose();
    onCreated?.(made.createReviewQueue.id);
  }
  const { busy, error } = queue ? update : create;
  return (
    <Dialog shape="wide" title={queue ? `Edit ${queue.name}` : 'New review queue'} onClose={onClose}>
      <Form needs="WRITE" onSubmit={submit} submitLabel="Save queue" busy={busy} error={error}>
        <div className="grid">
          <TextField label="Name" required value={name} onChange={setName} />
          <Select
            label="What it holds"
            disabled={subjects?.length === 1}
            value={subject}
            onChange={(to) => changeSubject(to as Subject)}
            options={SUBJECTS.filter(({ value }) => subjects?.includes(value) ?? true)}
          />
          <TextField
            label="Reviewers for each item"
            type="number"
            min={1}
            max={10}
            required
            value={reviewers}
            onChange={setReviewers}
          />
        </div>
        <Checkbox
          label="Blind: reviewers see neither the judge's verdict nor each other's answers"
          checked={blind}
          onChange={setBlind}
        />
        <TextArea label="Instructions" rows={2} value={instructions} onChange={setInstructions} />
        {drafts.map((draft, at) => (
          <QuestionEditor
            key={draft.key}
            draft={draft}
            place={at + 1}
            subject={subject}
            fixed={isBegun && Boolean(stored?.some(({ key }) => key === draft.key))}
            onChange={(changed) => setDrafts(drafts.with(at, changed))}
            onRemove={() => setDrafts(drafts.toSpliced(at, 1))}
          />
        ))}
        <div className="row">
          <Button icon={Plus} onClick={() => setDrafts([...drafts, draftOf({ required: !isBegun })])}>
            Add a question
          </Button>
        </div>
      </Form>
    </Dialog>
  );
}
