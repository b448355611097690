import { ListPlus } from 'lucide-react';
import { lazy, Suspense, useState } from 'react';
import type { SchemaType } from '../../../sdk/graphql.ts';
import { Button } from '../../ui/button.tsx';

const AddDialog = lazy(async () => ({ default: (await import('./add-dialog.tsx')).AddDialog }));

export type Selection = Omit<SchemaType<'AddToReviewQueueInput'>, 'queueId' | 'sample' | 'seed'>;

export interface Addable {
  /** For each kind of queue that can take what is shown, how to name that. */
  as: Partial<Record<SchemaType<'QueueSubject'>, Selection>>;
  /** It is a list, of which a sample can be taken. */
  many?: boolean;
  /** For a list that is always filtered: all that it is taken from. */
  unfiltered?: Selection;
}

export function AddToQueue({ label = 'Add to queue', ...addable }: Addable & { label?: string }) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button needs="WRITE" icon={ListPlus} onClick={() => setOpen(true)}>
        {label}
      </Button>
      <Suspense>{open && <AddDialog {...addable} onClose={() => setOpen(false)} />}</Suspense>
    </>
  );
}
