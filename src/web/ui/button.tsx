import { LoaderCircle, type LucideIcon } from 'lucide-react';
import type { ComponentProps } from 'react';
import { type Scope, useCan } from '../api/access.ts';

interface ButtonProps extends ComponentProps<'button'> {
  variant?: 'primary' | 'ghost' | 'danger';
  icon?: LucideIcon;
  busy?: boolean;
  /** Without this scope in the open project, there is no button. */
  needs?: Scope;
}

/** A link takes the same look with `className="button"`. */
export function Button({ variant, icon: Icon, busy, needs, disabled, children, ...rest }: ButtonProps) {
  const can = useCan();
  if (needs && !can(needs)) return null;
  return (
    <button type="button" className={`button ${variant ?? ''}`} disabled={disabled || busy} {...rest}>
      {busy ? <LoaderCircle className="spin" /> : Icon && <Icon />}
      {children}
    </button>
  );
}
