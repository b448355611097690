import { Dialog as Base } from '@base-ui/react/dialog';
import { X } from 'lucide-react';
import type { ReactNode } from 'react';

interface DialogProps {
  title: string;
  description?: ReactNode;
  /** A drawer slides in from the side, for a row's details. */
  shape?: 'narrow' | 'wide' | 'drawer';
  onClose(): void;
  children: ReactNode;
}

/** Open for as long as it is rendered. A stray click outside does not close it, since it may hold typed work. */
export function Dialog({ title, description, shape = 'narrow', onClose, children }: DialogProps) {
  return (
    <Base.Root open disablePointerDismissal onOpenChange={(open) => open || onClose()}>
      <Base.Portal>
        <Base.Backdrop className="backdrop" />
        <Base.Popup className={`dialog stack ${shape}`}>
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
