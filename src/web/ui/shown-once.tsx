import { Check, Copy } from 'lucide-react';
import { useState } from 'react';
import { Button } from './button.tsx';
import { Field } from './form.tsx';

/** A key or a link of which the server keeps only a hash. */
export function ShownOnce({ label, hint, value }: { label: string; hint: string; value: string }) {
  const [copied, setCopied] = useState(false);
  return (
    <Field label={label} hint={hint}>
      {(ids) => (
        <div className="shown-once">
          <input
            {...ids}
            className="mono"
            readOnly
            // biome-ignore lint/a11y/noAutofocus: it replaces the form whose button had the focus.
            autoFocus
            value={value}
            onFocus={(event) => event.target.select()}
          />
          {/* Browsers give the clipboard only to pages on HTTPS or loopback. */}
          {isSecureContext && (
            <Button
              icon={copied ? Check : Copy}
              onClick={() => navigator.clipboard.writeText(value).then(() => setCopied(true))}
            >
              {copied ? 'Copied' : 'Copy'}
            </Button>
          )}
        </div>
      )}
    </Field>
  );
}
