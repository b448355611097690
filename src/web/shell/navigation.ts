import {
  BellRing,
  ChartNoAxesCombined,
  ClipboardCheck,
  Database,
  FlaskConical,
  GitCompareArrows,
  History,
  House,
  ListChecks,
  type LucideIcon,
  MessagesSquare,
  Settings,
  SquarePen,
  Stamp,
  Tag,
  Trophy,
  Waypoints,
} from 'lucide-react';

interface Section {
  title?: string;
  links: { to: string; label: string; icon: LucideIcon }[];
}

/** Paths are under the project's. */
export const NAVIGATION: Section[] = [
  { links: [{ to: '', label: 'Home', icon: House }] },
  {
    title: 'Evaluate',
    links: [
      { to: '/datasets', label: 'Datasets', icon: Database },
      { to: '/playground', label: 'Playground', icon: SquarePen },
      { to: '/experiments', label: 'Experiments', icon: FlaskConical },
      { to: '/compare', label: 'Compare', icon: GitCompareArrows },
      { to: '/decisions', label: 'Decisions', icon: Stamp },
      { to: '/aliases', label: 'Aliases', icon: Tag },
      { to: '/arenas', label: 'Arenas', icon: Trophy },
      { to: '/queues', label: 'Review queues', icon: ListChecks },
    ],
  },
  {
    title: 'Production',
    links: [
      { to: '/analytics', label: 'Analytics', icon: ChartNoAxesCombined },
      { to: '/traces', label: 'Traces', icon: Waypoints },
      { to: '/sessions', label: 'Sessions', icon: MessagesSquare },
      { to: '/monitors', label: 'Monitors', icon: BellRing },
      { to: '/live', label: 'Live review', icon: ClipboardCheck },
    ],
  },
  {
    links: [
      { to: '/activity', label: 'Activity', icon: History },
      { to: '/settings', label: 'Settings', icon: Settings },
    ],
  },
];
