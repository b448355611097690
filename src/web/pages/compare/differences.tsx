import { useState } from 'react';
import { Dialog } from '../../ui/dialog.tsx';
import { asText } from '../../ui/format.ts';
import { Card } from '../../ui/page.tsx';
import { TextDiff } from '../../ui/text-diff.tsx';
import type { Comparison } from './comparison.ts';

const SHORT = 60;

export function Differences({ comparison: { differences, codeDiffUrl, ...pair } }: { comparison: Comparison }) {
  const [opened, setOpened] = useState<Comparison['differences'][number]>();
  const codeLink = codeDiffUrl && /^https?:/.test(codeDiffUrl) && (
    <a href={codeDiffUrl} target="_blank" rel="noreferrer">
      Code diff
    </a>
  );
  return (
    <Card title="What differed" actions={codeLink}>
      {differences.length === 0 && <p className="muted">No difference was recorded in config, parameters or code.</p>}
      <ul className="plain-list">
        {differences.map((difference) => {
          const [before = '', after = ''] = [difference.baseline, difference.candidate].map(asText);
          return (
            <li key={difference.path}>
              <code className="muted">{difference.path}</code>
              <p>
                {Math.max(before.length, after.length) > SHORT ? (
                  <button type="button" className="link" onClick={() => setOpened(difference)}>
                    Show side by side
                  </button>
                ) : (
                  <>
                    {before ? <del>{before}</del> : 'none'} → {after ? <ins>{after}</ins> : 'none'}
                  </>
                )}
              </p>
            </li>
          );
        })}
      </ul>
      {opened && (
        <Dialog title={opened.path} shape="wide" onClose={() => setOpened(undefined)}>
          <TextDiff
            labels={[pair.baseline.name, pair.candidate.name]}
            before={opened.baseline}
            after={opened.candidate}
          />
        </Dialog>
      )}
    </Card>
  );
}
