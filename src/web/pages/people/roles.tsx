import type { SchemaType } from '../../../sdk/graphql.ts';
import { Select } from '../../ui/form.tsx';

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

export function RoleSelect({ value, onChange }: { value: Role; onChange(role: Role): void }) {
  const choose = (role: string): void => onChange(role as Role);
  return <Select label="Role" hint={ROLES[value]} value={value} onChange={choose} options={ROLE_OPTIONS} />;
}
