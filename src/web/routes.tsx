import type { ComponentType } from 'react';
import { createBrowserRouter } from 'react-router';
import { App } from './shell/app.tsx';
import { Crashed, NotFound } from './shell/dead-ends.tsx';
import { ProjectShell } from './shell/project-shell.tsx';
import { Loading } from './ui/states.tsx';

/** Each page's code is fetched when it is first opened. */
const page =
  <Name extends string>(load: () => Promise<Record<NoInfer<Name>, ComponentType>>, name: Name) =>
  async () => ({ Component: (await load())[name] });

export const router = createBrowserRouter([
  {
    Component: App,
    ErrorBoundary: Crashed,
    HydrateFallback: Loading,
    children: [
      { index: true, lazy: page(() => import('./pages/projects/projects-page.tsx'), 'ProjectsPage') },
      {
        path: 'p/:slug',
        Component: ProjectShell,
        children: [
          {
            ErrorBoundary: Crashed,
            children: [{ path: '*', Component: NotFound }],
          },
        ],
      },
      { path: '*', Component: NotFound },
    ],
  },
]);
