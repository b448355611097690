import { Scale } from 'lucide-react';
import { useState } from 'react';
import { Link } from 'react-router';
import { graphql, type ResultOf } from '../../../sdk/graphql.ts';
import { useView } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';
import { Button } from '../../ui/button.tsx';
import { counted, formatCount, formatPercent, formatScore } from '../../ui/format.ts';
import { Card, Facts } from '../../ui/page.tsx';
import { Empty, Notice, QueryState } from '../../ui/states.tsx';
import { PeopleAgreement, PeopleFields } from '../reviews/people-agreement.tsx';
import { EarlierAudits } from './earlier-audits.tsx';
import { AuditFields, Findings } from './findings.tsx';
import { LiveHeader } from './live-header.tsx';
import { NewAudit } from './new-audit.tsx';

const JudgeFields = graphql(
  `fragment JudgeFields on JudgeCalibration {
    kind judgeModel promptVersion metrics tied people { ...PeopleFields } scoreCount passRate latestAudit { ...AuditFields }
    agreement { reviewed rate kappa truePositives falsePositives trueNegatives falseNegatives }
  }`,
  [AuditFields, PeopleFields],
);
const Calibration = graphql(
  `query Calibration($slug: String!) {
    project(slug: $slug) {
      judgeCalibrations { ...JudgeFields } audits(first: 50) { nodes { ...AuditFields } } reviews { nodes { reviewer } }
    }
  }`,
  [JudgeFields, AuditFields],
);

type Judge = ResultOf<typeof JudgeFields>;
type Audit = ResultOf<typeof AuditFields>;

const keyOf = ({ kind, judgeModel, promptVersion }: Judge | Audit): string => `${kind} ${judgeModel} ${promptVersion}`;

function ConfusionMatrix({ agreement }: Pick<Judge, 'agreement'>) {
  const rows = {
    'Judge passed': [agreement.truePositives, agreement.falsePositives],
    'Judge failed': [agreement.trueNegatives, agreement.falseNegatives],
  };
  return (
    <table className="plain-table">
      <thead>
        <tr>
          <th>Verdict</th>
          <th className="numeric">Agreed</th>
          <th className="numeric">Disagreed</th>
        </tr>
      </thead>
      <tbody>
        {Object.entries(rows).map(([verdict, [agreed, disagreed]]) => (
          <tr key={verdict}>
            <th scope="row">{verdict}</th>
            <td className="numeric">{formatCount(agreed)}</td>
            <td className="numeric">{formatCount(disagreed)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function JudgeCard({ judge, audits }: { judge: Judge; audits: Audit[] }) {
  const { path } = useProject();
  const [drawing, setDrawing] = useState(false);
  const { kind, judgeModel: model, promptVersion, latestAudit: audit, agreement } = judge;
  const name = judge.metrics.join(', ');
  const isUnfinished = audit && audit.findings.agreement.reviewed < audit.findings.size;
  const actions = (
    <>
      {judge.scoreCount > 0 && (
        <Button needs="WRITE" onClick={() => setDrawing(true)}>
          New audit
        </Button>
      )}
      {audit && (
        <Link className={isUnfinished ? 'button primary' : 'button'} to={`${path}/live/audits/${audit.id}`}>
          {isUnfinished ? 'Continue the audit' : 'Open the audit'}
        </Link>
      )}
    </>
  );
  return (
    <Card title={name} actions={actions}>
      <small>
        {kind} · {judge.judgeModel} · prompt {judge.promptVersion} · {counted(judge.scoreCount, 'score')} in the last 90
        days
      </small>
      <div className="calibration">
        <div className="stack">
          <h3>The latest random audit</h3>
          {audit ? (
            <Findings audit={audit} />
          ) : (
            <p className="muted">
              There is none. The judge passes {formatPercent(judge.passRate)} by its own word, and only a random sample
              can say how many should pass.
            </p>
          )}
          <EarlierAudits audits={audits.filter((each) => keyOf(each) === keyOf(judge) && each.id !== audit?.id)} />
        </div>
        <div className="stack">
          <h3>All live reviews, however they were chosen</h3>
          {agreement.reviewed > 0 ? (
            <>
              <Facts
                facts={{
                  'With the judge': formatPercent(agreement.rate),
                  'Cohen’s kappa': formatScore(agreement.kappa),
                  Reviewed: formatCount(agreement.reviewed),
                }}
              />
              <ConfusionMatrix agreement={agreement} />
            </>
          ) : (
            judge.tied === 0 && <p className="muted">None yet.</p>
          )}
          {agreement.reviewed + judge.tied > 0 && <PeopleAgreement people={judge.people} />}
          <small>
            Answers given in a{' '}
            <Link className="link" to={`${path}/queues`}>
              review queue
            </Link>{' '}
            are counted on that queue’s page, not here.
          </small>
          <Notice tone="unsure">
            {judge.tied > 0 && (
              <>
                The reviewers are tied on {counted(judge.tied, 'score')}, which agreement with the judge leaves out.{' '}
                <Link to={`${path}/live?need=TIE&verdict=all`}>See the ties</Link>
              </>
            )}
          </Notice>
        </div>
      </div>
      {drawing && <NewAudit name={name} judge={{ kind, model, promptVersion }} onClose={() => setDrawing(false)} />}
    </Card>
  );
}

export function CalibrationPage() {
  const view = useView(Calibration, { slug: useProject().slug });
  const reviewers = new Set(view.data?.project?.reviews.nodes.flatMap(({ reviewer }) => reviewer ?? []));
  return (
    <>
      <LiveHeader operation={view.operation} />
      {reviewers.size > 0 && <p className="muted">Recent reviews are signed: {[...reviewers].join(', ')}</p>}
      <QueryState view={view}>
        {({ project }) =>
          project?.judgeCalibrations.length ? (
            project.judgeCalibrations
              .toSorted((a, b) => b.agreement.reviewed - a.agreement.reviewed)
              .map((judge) => <JudgeCard key={keyOf(judge)} judge={judge} audits={project.audits.nodes} />)
          ) : (
            <div className="card">
              <Empty title="No judge has scored live traffic yet" icon={Scale}>
                Once one has, this page says how often reviewers agree with it, and corrects its pass rate.
              </Empty>
            </div>
          )
        }
      </QueryState>
    </>
  );
}
