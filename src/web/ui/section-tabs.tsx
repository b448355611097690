import { NavLink } from 'react-router';

/** Tabs that are pages of their own. */
export function SectionTabs({ label, base, tabs }: { label: string; base: string; tabs: Record<string, string> }) {
  return (
    <nav className="tabs" aria-label={label}>
      {Object.entries(tabs).map(([path, title]) => (
        <NavLink key={path} to={base + path} end={path === ''}>
          {title}
        </NavLink>
      ))}
    </nav>
  );
}
