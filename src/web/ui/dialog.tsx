import { Dialog as Base } from '@base-ui/react/dialog';
import { X } from 'lucide-react';
import { type ReactNode, useRef } from 'react';
import { editedForms, mayDiscard } from '../api/unsaved.ts';

interface DialogProps {
  title: string;
  description?: ReactNode;
  /** A drawer slides in from the side, for a row's details. */
  shape?: 'narrow' | 'wide' | 'drawer';
  onClose(): void;
  children: ReactNode;
}

/** Open for as long as it is rendered. A click outside does not close it, and an edited form in it asks first. */
export function Dialog({ title, description, shape = 'narrow', onClose, children }: DialogProps) {
  const popup = useRef<HTMLDivElement>(null);
  async function close() {
    if (await mayDiscard(editedForms().filter(({ element }) => popup.current?.contains(element)))) onClose();
  }
  return (
    <Base.Root open disablePointerDismissal onOpenChange={(open) => open || close()}>
      <Base.Portal>
        <Base.Backdrop className="backdrop" />
        <Base.Popup ref={popup} className={`dialog stack ${shape}`}>
          <div>
            <Base.Title>{title}</Base.Title>
            {description && <Base.Description className="muted">{description}</Base.Description>}
          </div>
          {children}
          <Base.Close className="button ghost dialog-close" aria-label="Close">
            <X />
          </Base.Close>
        </Base.Popup>
      </Base.Portal>
    </Base.Root>
  );
}
