import { AlertDialog } from '@base-ui/react/alert-dialog';
import { type SyntheticEvent, useEffect, useRef, useState } from 'react';
import { guardedForms } from '../api/unsaved.ts';
import { Button } from './button.tsx';

const CONTROLS = 'input:not([type=search], [readonly]), textarea:not([readonly]), select';

function valuesIn(element: HTMLElement | null): string {
  const controls = [...(element?.querySelectorAll<HTMLInputElement>(CONTROLS) ?? [])];
  return JSON.stringify(controls.map(({ value, checked }) => [value, checked]));
}

/** What a form held before the reader touched it, and the controls that they have changed since. */
interface Edits {
  before: string;
  touched: boolean;
  changed: Set<Element>;
  hasFile: boolean;
}

const noEdits = (before: string): Edits => ({ before, touched: false, changed: new Set(), hasFile: false });

function DiscardQuestion({ onAnswer }: { onAnswer(discard: boolean): void }) {
  return (
    <AlertDialog.Root open onOpenChange={(open) => open || onAnswer(false)}>
      <AlertDialog.Portal>
        <AlertDialog.Backdrop className="backdrop" forceRender />
        <AlertDialog.Popup className="dialog stack">
          <AlertDialog.Title>Discard your changes?</AlertDialog.Title>
          <AlertDialog.Description className="muted">They have not been saved.</AlertDialog.Description>
          <div className="row end">
            <Button onClick={() => onAnswer(false)}>Keep editing</Button>
            <Button variant="danger" onClick={() => onAnswer(true)}>
              Discard
            </Button>
          </div>
        </AlertDialog.Popup>
      </AlertDialog.Portal>
    </AlertDialog.Root>
  );
}

/**
 * Guards the controls in a fieldset: spread `fields` on it, and render `question`. Form does both. It reads the
 * controls themselves, so that no form has to say whether it was edited.
 */
export function useEditGuard({ enabled = true } = {}) {
  const ref = useRef<HTMLFieldSetElement>(null);
  const edits = useRef(noEdits(''));
  const sending = useRef(false);
  const [asked, setAsked] = useState<{ answer(discard: boolean): void }>();

  function forgetEdits(): void {
    edits.current = noEdits(valuesIn(ref.current));
  }
  /** Values that arrive from the server before the reader touches the form are no edits. */
  function noteValues(): void {
    if (!edits.current.touched) forgetEdits();
  }
  useEffect(noteValues);

  // biome-ignore lint/correctness/useExhaustiveDependencies: `forgetEdits` uses only refs.
  useEffect(() => {
    const element = ref.current;
    if (!element || !enabled) return;
    const form = {
      element,
      forgetEdits,
      isSending: () => sending.current,
      ask: () => new Promise<boolean>((answer) => setAsked({ answer })),
      isEdited() {
        const { touched, hasFile, changed, before } = edits.current;
        // A control on a tab that is out of sight has left the page, and its value has not left the form.
        const outOfSight = [...changed].some((control) => !control.isConnected);
        return touched && (hasFile || outOfSight || valuesIn(element) !== before);
      },
    };
    guardedForms.add(form);
    return () => void guardedForms.delete(form);
  }, [enabled]);

  function touch({ type, target, currentTarget }: SyntheticEvent): void {
    // React also passes on the events of a dialog that the form has opened.
    if (!(target instanceof Element) || !currentTarget.contains(target)) return;
    if (type === 'click') {
      if (!target.closest('button')) return;
      noteValues();
    } else if (type === 'drop' || target.matches('[type=file]')) edits.current.hasFile = true;
    else if (target.matches(CONTROLS)) edits.current.changed.add(target);
    else return;
    edits.current.touched = true;
  }
  function answer(discard: boolean): void {
    setAsked(undefined);
    asked?.answer(discard);
  }
  return {
    fields: { ref, onFocusCapture: noteValues, onClickCapture: touch, onChangeCapture: touch, onDropCapture: touch },
    question: asked && <DiscardQuestion onAnswer={answer} />,
    sending,
    forgetEdits,
  };
}
