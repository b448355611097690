import type { ComponentType } from 'react';
import { createBrowserRouter, Navigate } from 'react-router';
import { waitForServer } from './api/connection.ts';
import { AdminsOnly } from './shell/admins-only.tsx';
import { App } from './shell/app.tsx';
import { Crashed, NotFound } from './shell/dead-ends.tsx';
import { ProjectShell } from './shell/project-shell.tsx';
import { ServerShell } from './shell/server-shell.tsx';
import { Loading } from './ui/states.tsx';

/** Each page's code is fetched when it is first opened. */
const page =
  <Name extends string>(load: () => Promise<Record<NoInfer<Name>, ComponentType>>, name: Name) =>
  async () => {
    // A browser never asks again for a module that once failed to load.
    await waitForServer();
    return { Component: (await load())[name] };
  };

export const router = createBrowserRouter([
  // Whoever opens one of these links may have no session yet.
  ...['join', 'reset'].map((path) => ({
    path,
    ErrorBoundary: Crashed,
    HydrateFallback: Loading,
    lazy: page(() => import('./pages/people/link-pages.tsx'), 'LinkPage'),
  })),
  {
    Component: App,
    ErrorBoundary: Crashed,
    HydrateFallback: Loading,
    children: [
      {
        Component: ServerShell,
        children: [
          { index: true, lazy: page(() => import('./pages/projects/projects-page.tsx'), 'ProjectsPage') },
          { path: 'account', lazy: page(() => import('./pages/people/account-page.tsx'), 'AccountPage') },
          {
            Component: AdminsOnly,
            children: [
              { path: 'people', lazy: page(() => import('./pages/people/people-page.tsx'), 'PeoplePage') },
              {
                path: 'activity',
                lazy: page(() => import('./pages/activity/server-activity-page.tsx'), 'ServerActivityPage'),
              },
            ],
          },
        ],
      },
      {
        path: 'p/:slug',
        Component: ProjectShell,
        children: [
          {
            ErrorBoundary: Crashed,
            children: [
              { index: true, lazy: page(() => import('./pages/home/home-page.tsx'), 'HomePage') },
              { path: 'datasets', lazy: page(() => import('./pages/datasets/datasets-page.tsx'), 'DatasetsPage') },
              { path: 'datasets/:id', lazy: page(() => import('./pages/datasets/dataset-page.tsx'), 'DatasetPage') },
              {
                path: 'experiments',
                lazy: page(() => import('./pages/experiments/experiments-page.tsx'), 'ExperimentsPage'),
              },
              {
                path: 'experiments/:id',
                lazy: page(() => import('./pages/experiments/experiment-page.tsx'), 'ExperimentPage'),
              },
              { path: 'compare', lazy: page(() => import('./pages/compare/compare-page.tsx'), 'ComparePage') },
              {
                path: 'playground',
                lazy: page(() => import('./pages/playground/playground-page.tsx'), 'PlaygroundPage'),
              },
              { path: 'decisions', lazy: page(() => import('./pages/decisions/decisions-page.tsx'), 'DecisionsPage') },
              {
                path: 'decisions/:id',
                lazy: page(() => import('./pages/decisions/decision-page.tsx'), 'DecisionPage'),
              },
              { path: 'aliases', lazy: page(() => import('./pages/aliases/aliases-page.tsx'), 'AliasesPage') },
              { path: 'arenas', lazy: page(() => import('./pages/arenas/arenas-page.tsx'), 'ArenasPage') },
              { path: 'arenas/:id', lazy: page(() => import('./pages/arenas/arena-page.tsx'), 'ArenaPage') },
              { path: 'analytics', lazy: page(() => import('./pages/analytics/analytics-page.tsx'), 'AnalyticsPage') },
              {
                path: 'analytics/releases',
                lazy: page(() => import('./pages/analytics/releases-page.tsx'), 'ReleasesPage'),
              },
              { path: 'traces', lazy: page(() => import('./pages/traces/traces-page.tsx'), 'TracesPage') },
              { path: 'traces/:traceId', lazy: page(() => import('./pages/traces/trace-page.tsx'), 'TracePage') },
              { path: 'sessions', lazy: page(() => import('./pages/traces/sessions-page.tsx'), 'SessionsPage') },
              {
                path: 'sessions/transcript',
                lazy: page(() => import('./pages/traces/session-page.tsx'), 'SessionPage'),
              },
              {
                path: 'runs/:runId',
                lazy: page(() => import('./pages/traces/langfuse-run-page.tsx'), 'LangfuseRunPage'),
              },
              { path: 'monitors', lazy: page(() => import('./pages/monitors/monitors-page.tsx'), 'MonitorsPage') },
              { path: 'monitors/:id', lazy: page(() => import('./pages/monitors/monitor-page.tsx'), 'MonitorPage') },
              { path: 'queues', lazy: page(() => import('./pages/queues/queues-page.tsx'), 'QueuesPage') },
              { path: 'queues/:id', lazy: page(() => import('./pages/queues/queue-page.tsx'), 'QueuePage') },
              {
                path: 'queues/:id/review',
                lazy: page(() => import('./pages/queues/reviewing-page.tsx'), 'ReviewingPage'),
              },
              { path: 'live', lazy: page(() => import('./pages/live/queue-page.tsx'), 'QueuePage') },
              {
                path: 'live/interactions',
                lazy: page(() => import('./pages/live/interactions-page.tsx'), 'InteractionsPage'),
              },
              {
                path: 'live/calibration',
                lazy: page(() => import('./pages/live/calibration-page.tsx'), 'CalibrationPage'),
              },
              {
                path: 'live/reviews',
                lazy: page(() => import('./pages/reviews/my-reviews-page.tsx'), 'MyReviewsPage'),
              },
              { path: 'live/audits/:id', lazy: page(() => import('./pages/live/audit-page.tsx'), 'AuditPage') },
              {
                path: 'settings/evaluators',
                lazy: page(() => import('./pages/settings/evaluators-page.tsx'), 'EvaluatorsPage'),
              },
              {
                path: 'settings/metrics-sets',
                lazy: page(() => import('./pages/settings/metrics-sets-page.tsx'), 'MetricsSetsPage'),
              },
              {
                path: 'settings/app-configs',
                lazy: page(() => import('./pages/settings/app-configs-page.tsx'), 'AppConfigsPage'),
              },
              {
                path: 'settings/policies',
                lazy: page(() => import('./pages/settings/policies-page.tsx'), 'PoliciesPage'),
              },
              {
                path: 'settings/live-rules',
                lazy: page(() => import('./pages/settings/live-rules-page.tsx'), 'LiveRulesPage'),
              },
              {
                path: 'settings/plugins',
                lazy: page(() => import('./pages/settings/plugins-page.tsx'), 'PluginsPage'),
              },
              { path: 'activity', lazy: page(() => import('./pages/activity/activity-page.tsx'), 'ActivityPage') },
              { path: 'settings/members', lazy: page(() => import('./pages/people/members-page.tsx'), 'MembersPage') },
              {
                path: 'settings/project',
                lazy: page(() => import('./pages/settings/project-page.tsx'), 'ProjectPage'),
              },
              { path: 'settings/keys', lazy: page(() => import('./pages/settings/keys-page.tsx'), 'KeysPage') },
              { path: 'settings', element: <Navigate to="evaluators" replace /> },
              { path: '*', Component: NotFound },
            ],
          },
        ],
      },
      { path: '*', Component: NotFound },
    ],
  },
]);
