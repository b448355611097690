import { Link } from 'react-router';
import { useProject } from '../../shell/project.ts';
import { Badge } from '../../ui/badge.tsx';
import { Card } from '../../ui/page.tsx';

export function GettingStarted({ hasDataset }: { hasDataset: boolean }) {
  const { slug, path } = useProject();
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
      </Card>
    </>
  );
}
