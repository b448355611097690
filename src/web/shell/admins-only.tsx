import { Lock } from 'lucide-react';
import { Outlet } from 'react-router';
import { useViewer } from '../api/viewer.ts';
import { Empty } from '../ui/states.tsx';

export function AdminsOnly() {
  return useViewer().isAdmin ? <Outlet /> : <Empty title="This page is for admins of the whole server" icon={Lock} />;
}
