import { Link } from 'react-router';
import { sentenceCase } from '../../ui/format.ts';
import { Card } from '../../ui/page.tsx';
import { ROLES, type Role } from './roles.tsx';

interface MembershipsProps {
  isAdmin: boolean;
  memberships: { role: Role; project: { slug: string; name: string } }[] | null;
}

export function Memberships({ isAdmin, memberships }: MembershipsProps) {
  return (
    <Card title="Roles">
      {isAdmin && <p>Admin of the whole server, and so of every project.</p>}
      {!isAdmin && !memberships?.length && <p className="muted">None yet. An admin of a project can give one.</p>}
      {memberships?.map(({ role, project }) => (
        <p key={project.slug} className="row spread">
          <Link to={`/p/${project.slug}/settings/members`}>{project.name}</Link>
          <span title={ROLES[role]}>{sentenceCase(role)}</span>
        </p>
      ))}
    </Card>
  );
}
