import { Outlet } from 'react-router';
import { useViewer } from '../api/viewer.ts';
import { SectionTabs } from '../ui/section-tabs.tsx';
import logo from './logo.svg';
import { Preferences } from './preferences.tsx';
import { SignedInAs } from './signed-in-as.tsx';

/** The frame of the pages that belong to no project. */
export function ServerShell() {
  const { isAdmin, user } = useViewer();
  const tabs = {
    '': 'Projects',
    ...(isAdmin && { people: 'People', activity: 'Activity' }),
    ...(user && { account: 'Your account' }),
  };
  return (
    <main className="page alone">
      <div className="row spread">
        <strong className="row">
          <img src={logo} alt="" width={24} /> Evalgraph
        </strong>
        <div className="row">
          <SignedInAs />
          <Preferences />
        </div>
      </div>
      {(isAdmin || user) && <SectionTabs label="Server" base="/" tabs={tabs} />}
      <Outlet />
    </main>
  );
}
