import { Link } from 'react-router';
import { useCan } from '../../api/access.ts';
import { useViewer } from '../../api/viewer.ts';
import { useProject } from '../../shell/project.ts';
import { Badge } from '../../ui/badge.tsx';
import { Card } from '../../ui/page.tsx';
import { Empty } from '../../ui/states.tsx';

export function GettingStarted({ hasDataset }: { hasDataset: boolean }) {
  const { slug, path } = useProject();
  const { hasSession } = useViewer();
  const can = useCan();
  if (!can('WRITE'))
    return (
      <div className="card">
        <Empty title="No experiments yet">Their verdicts appear here once an editor has run some.</Empty>
      </div>
    );
  const command = `npx evalgraph run cases.csv old.jsonl new.jsonl -e exact_match --url ${location.origin} --project ${slug}`;
  return (
    <>
      <div className="halves">
        <Card title="1. Add test cases" actions={hasDataset && <Badge tone="good">Done</Badge>}>
          <p className="muted">Drop in a file of inputs and the answers that you expect.</p>
          <Link className={hasDataset ? 'button' : 'button primary'} to={`${path}/datasets`}>
            Go to datasets
          </Link>
        </Card>
        <Card title="2. Score your application">
          <p className="muted">Upload what it answered, and choose the evaluators.</p>
          <Link className={hasDataset ? 'button primary' : 'button'} to={`${path}/experiments`}>
            Go to experiments
          </Link>
        </Card>
        <Card title="3. Change it, and compare">
          <p className="muted">
            Score the new version too. You will see whether it is better, which cases got worse, and whether it may
            ship.
          </p>
        </Card>
      </div>
      <Card title="Or do all three in one command">
        <pre className="value-text">{command}</pre>
        {hasSession && (
          <small>
            It needs a key with the write scope in <code>EVALGRAPH_API_KEY</code>. An admin makes one in Settings, under
            API keys.
          </small>
        )}
      </Card>
    </>
  );
}
