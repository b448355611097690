import { Link } from 'react-router';
import { graphql, type ResultOf } from '../../../sdk/graphql.ts';
import { useProject } from '../../shell/project.ts';
import { Facts } from '../../ui/page.tsx';
import { Value } from '../../ui/value.tsx';
import { itemPath } from './dataset.ts';

export const ExistingFields = graphql(
  'fragment ExistingFields on DatasetItem { key expectedOutput tags archived dataset { id name } }',
);

export function ExistingCase({ item }: { item: ResultOf<typeof ExistingFields> }) {
  const { key, dataset, expectedOutput, tags, archived } = item;
  const address = itemPath(useProject().path, dataset.id, key);
  return (
    <section className="card stack">
      <p>
        This is already {archived ? 'an archived' : 'a'} test case in <strong>{dataset.name}</strong>.{' '}
        <Link to={address}>Open the test case</Link>
      </p>
      <Value label="Its expected output" value={expectedOutput} shownAtFirst={160} />
      <Facts facts={{ 'Its tags': tags.join(', ') || null }} />
    </section>
  );
}
