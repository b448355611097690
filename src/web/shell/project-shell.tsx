import { Menu } from '@base-ui/react/menu';
import { Check, ChevronsUpDown, Lock } from 'lucide-react';
import { Activity, useEffect } from 'react';
import { Link, NavLink, Outlet, useParams } from 'react-router';
import { graphql } from '../../sdk/graphql.ts';
import { ScopesContext } from '../api/access.ts';
import { useView } from '../api/hooks.ts';
import { checks } from '../api/viewer.ts';
import { Empty, QueryState } from '../ui/states.tsx';
import { NotFound } from './dead-ends.tsx';
import logo from './logo.svg';
import { NAVIGATION } from './navigation.ts';
import { Preferences } from './preferences.tsx';
import { ProjectContext } from './project.ts';
import { SignedInAs } from './signed-in-as.tsx';

const Shell = graphql(`
  query Shell($slug: String!) {
    project(slug: $slug) { id slug name description scopes }
    projects(first: 30) { nodes { slug name } }
  }
`);

export function ProjectShell() {
  const { slug = '' } = useParams();
  const view = useView(Shell, { slug }, { checksRights: true });
  useEffect(() => checks.subscribe(view.refresh), [view.refresh]);
  const path = `/p/${slug}`;
  return (
    <div className="shell">
      <a className="skip-link" href="#main">
        Skip to the content
      </a>
      <header className="sidebar">
        <Menu.Root>
          <Menu.Trigger className="switcher" title="Switch project">
            <img src={logo} alt="" width={24} />
            <span className="truncate">{view.data?.project?.name ?? slug}</span>
            <ChevronsUpDown />
          </Menu.Trigger>
          <Menu.Portal>
            <Menu.Positioner align="start" sideOffset={4} className="menu-place">
              <Menu.Popup className="menu">
                {view.data?.projects.nodes.map((project) => (
                  <Menu.Item key={project.slug} render={<Link to={`/p/${project.slug}`} />}>
                    {project.name} {project.slug === slug && <Check />}
                  </Menu.Item>
                ))}
                <Menu.Separator />
                <Menu.Item render={<Link to="/" />}>All projects</Menu.Item>
              </Menu.Popup>
            </Menu.Positioner>
          </Menu.Portal>
        </Menu.Root>
        <nav aria-label="Project">
          {NAVIGATION.map(({ title, links }) => (
            <div key={links[0]?.to} className="nav-section">
              {title && <p>{title}</p>}
              {links.map(({ to, label, icon: Icon }) => (
                <NavLink key={to} to={path + to} end={to === ''}>
                  <Icon /> {label}
                </NavLink>
              ))}
            </div>
          ))}
        </nav>
        <SignedInAs />
        <Preferences />
      </header>
      <main id="main" className="page" tabIndex={-1}>
        {view.forbidden && (
          <Empty
            title="You no longer have a role in this project"
            icon={Lock}
            action={<Link to="/">See your projects</Link>}
          >
            If an admin gives you one again, this page comes back with what you typed.
          </Empty>
        )}
        <QueryState view={view}>
          {({ project }) =>
            project ? (
              <ProjectContext key={project.id} value={{ ...project, path }}>
                <ScopesContext value={project.scopes}>
                  <Activity mode={view.forbidden ? 'hidden' : 'visible'}>
                    <Outlet />
                  </Activity>
                </ScopesContext>
              </ProjectContext>
            ) : (
              <NotFound />
            )
          }
        </QueryState>
      </main>
    </div>
  );
}
