// The forms on the screen, so that nothing takes one away without asking whether its edits may go.

export interface GuardedForm {
  element: HTMLElement;
  isEdited(): boolean;
  isSending(): boolean;
  /** Asks the reader whether to discard the edits. */
  ask(): Promise<boolean>;
  forgetEdits(): void;
}

export const guardedForms = new Set<GuardedForm>();

export const editedForms = (): GuardedForm[] => [...guardedForms].filter((form) => form.isEdited());

/** One question covers all of these forms. The last to open asks it, since that one is on top. */
export async function mayDiscard(forms: GuardedForm[]): Promise<boolean> {
  const agreed = (await forms.at(-1)?.ask()) ?? true;
  if (agreed) for (const form of forms) form.forgetEdits();
  return agreed;
}
