import { expect } from 'vitest';
import { signedIn } from '../support/people.ts';
import { testWith } from '../support/project.ts';

const test = testWith({ apiKey: 'operator' });

test('a person is told which role a change needs', async ({ server, project }) => {
  const viewer = await signedIn(server, project, 'VIEWER');

  expect(await viewer.node(project.id, 'role scopes')).toEqual({ role: 'VIEWER', scopes: ['READ'] });
  await expect(viewer.mutate('createDataset', { projectId: project.id, name: 'd' })).rejects.toThrow(
    'needs the editor role, and your role in this project is viewer',
  );
});
