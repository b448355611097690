import type { SchemaType } from '../../../sdk/graphql.ts';

export type Role = SchemaType<'Role'>;

/** From the lowest up. Each has the rights of those before it. */
export const ROLES: Record<Role, string> = {
  VIEWER: 'Reads and exports everything.',
  REVIEWER: 'Reads everything, and gives reviews.',
  EDITOR: 'Reviews, and changes datasets, evaluators, experiments and policies.',
  ADMIN: 'Edits, manages members and keys, and may delete the project.',
};

export const ROLE_OPTIONS = [
  { value: 'VIEWER', label: 'Viewer' },
  { value: 'REVIEWER', label: 'Reviewer' },
  { value: 'EDITOR', label: 'Editor' },
  { value: 'ADMIN', label: 'Admin' },
];
