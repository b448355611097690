import { LoaderCircle, type LucideIcon } from 'lucide-react';
import type { ComponentProps } from 'react';

interface ButtonProps extends ComponentProps<'button'> {
  variant?: 'primary' | 'ghost' | 'danger';
  icon?: LucideIcon;
  busy?: boolean;
}

/** A link takes the same look with `className="button"`. */
export function Button({ variant, icon: Icon, busy, disabled, children, ...rest }: ButtonProps) {
  return (
    <button type="button" className={`button ${variant ?? ''}`} disabled={disabled || busy} {...rest}>
      {busy ? <LoaderCircle className="spin" /> : Icon && <Icon />}
      {children}
    </button>
  );
}
