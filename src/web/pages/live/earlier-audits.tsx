import { Link } from 'react-router';
import type { ResultOf } from '../../../sdk/graphql.ts';
import { useProject } from '../../shell/project.ts';
import { formatCount, formatInterval, formatPercent, formatTime } from '../../ui/format.ts';
import type { AuditFields } from './findings.tsx';

export function EarlierAudits({ audits }: { audits: ResultOf<typeof AuditFields>[] }) {
  const { path } = useProject();
  if (audits.length === 0) return null;
  return (
    <table className="plain-table">
      <thead>
        <tr>
          <th>Earlier audit</th>
          <th className="numeric">Reviewed</th>
          <th className="numeric">Corrected pass rate</th>
        </tr>
      </thead>
      <tbody>
        {audits.map(({ id, createdAt, findings }) => (
          <tr key={id}>
            <th scope="row">
              <Link to={`${path}/live/audits/${id}`}>{formatTime(createdAt)}</Link>
            </th>
            <td className="numeric">
              {formatCount(findings.agreement.reviewed)} of {formatCount(findings.size)}
            </td>
            <td className="numeric">
              {formatPercent(findings.correctedPassRate)}{' '}
              {findings.interval && <small>{formatInterval(findings.interval, formatPercent)}</small>}
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
