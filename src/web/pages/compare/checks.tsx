import './checks.css';
import { Check, TriangleAlert, X } from 'lucide-react';
import { useState } from 'react';
import { checksToShow } from '../../../reports/check.ts';
import { graphql, type ResultOf } from '../../../sdk/graphql.ts';
import { Button } from '../../ui/button.tsx';
import { counted } from '../../ui/format.ts';

export const CheckFields = graphql('fragment CheckFields on PolicyCheck { name status reason items { key } }');

type PolicyCheck = ResultOf<typeof CheckFields>;

const STATUSES = {
  FAILED: { tone: 'bad', Icon: X },
  UNAVAILABLE: { tone: 'unsure', Icon: TriangleAlert },
  PASSED: { tone: 'good', Icon: Check },
};

export const rulesMet = (checks: PolicyCheck[]): string =>
  `${checks.filter(({ status }) => status === 'PASSED').length} of ${checks.length} rules met`;

/** What failed comes first. */
export function Checks({ checks }: { checks: PolicyCheck[] }) {
  const [showAll, setShowAll] = useState(false);
  const worst = checksToShow(checks);
  const rest = checks.filter((one) => !worst.includes(one));
  return (
    <>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must be reachable by keyboard. */}
      <ul className="plain-list checks" tabIndex={0} aria-label="Rules">
        {(showAll ? [...worst, ...rest] : worst).map(({ name, status, reason, items }) => {
          const { tone, Icon } = STATUSES[status];
          return (
            <li key={name} className={`tone-${tone}`}>
              <Icon role="img" aria-hidden={false} aria-label={status.toLowerCase()} />
              <strong>{name}</strong>
              <small>
                {reason} {items.length > 0 && `Items: ${items.map(({ key }) => key).join(', ')}.`}
              </small>
            </li>
          );
        })}
      </ul>
      {!showAll && rest.length > 0 && (
        <Button onClick={() => setShowAll(true)}>Show {counted(rest.length, 'more check')}</Button>
      )}
    </>
  );
}
