import { graphql, type ResultOf } from '../../../sdk/graphql.ts';
import { formatCount, formatInterval, formatPercent, formatScore } from '../../ui/format.ts';
import { Facts } from '../../ui/page.tsx';
import { Notice } from '../../ui/states.tsx';
import { PeopleAgreement, PeopleFields } from '../reviews/people-agreement.tsx';

export const AuditFields = graphql(
  `
  fragment AuditFields on Audit {
    id kind judgeModel promptVersion population createdAt
    findings { size judgePassRate correctedPassRate interval { low high } warnings agreement { reviewed rate kappa } people { ...PeopleFields } }
  }`,
  [PeopleFields],
);

const at = (share: number) => `${100 * Math.min(1, Math.max(0, share))}%`;

/** The judge's own pass rate beside the one that the audit's reviews imply. */
export function Findings({ audit: { findings, population } }: { audit: ResultOf<typeof AuditFields> }) {
  const { size, judgePassRate, correctedPassRate, interval, warnings, agreement, people } = findings;
  const exact = agreement.reviewed === population;
  return (
    <div className="stack">
      <Facts
        facts={{
          '● Corrected pass rate': formatPercent(correctedPassRate),
          '95% interval': exact ? 'Exact: all were reviewed' : formatInterval(interval, formatPercent),
          '◇ By the judge’s own word': formatPercent(judgePassRate),
          Reviewed: `${formatCount(agreement.reviewed)} of ${formatCount(size)}, drawn from ${formatCount(population)}`,
        }}
      />
      <svg className="rate-plot" aria-hidden="true">
        <line x2="100%" y1={14} y2={14} stroke="var(--border-strong)" />
        {[0, 0.25, 0.5, 0.75, 1].map((tick) => (
          <text key={tick} x={at(tick)} y={40}>
            {formatPercent(tick)}
          </text>
        ))}
        {interval && <line className="interval" x1={at(interval.low)} x2={at(interval.high)} y1={14} y2={14} />}
        {correctedPassRate !== null && <circle cx={at(correctedPassRate)} cy={14} r={6} fill="var(--accent)" />}
        <svg x={at(judgePassRate)} y={14} overflow="visible" aria-hidden="true">
          <path d="M0-6 6 0 0 6-6 0z" fill="var(--surface)" stroke="var(--text)" strokeWidth={1.5} />
        </svg>
      </svg>
      {agreement.reviewed > 0 && (
        <>
          <Facts
            facts={{
              'This audit’s agreement with the judge': formatPercent(agreement.rate),
              'Cohen’s kappa': formatScore(agreement.kappa),
            }}
          />
          <PeopleAgreement people={people} />
        </>
      )}
      <Notice tone="unsure">{warnings.join('\n')}</Notice>
    </div>
  );
}
