import { createContext, use } from 'react';

export interface CurrentProject {
  id: string;
  slug: string;
  name: string;
  description: string | null;
  /** The project's own address, as in `${path}/datasets`. */
  path: string;
}

export const ProjectContext = createContext<CurrentProject | null>(null);

export function useProject(): CurrentProject {
  const project = use(ProjectContext);
  if (!project) throw new Error('useProject works only in a page under /p/SLUG.');
  return project;
}
