import { LogOut, Monitor, Moon, Sun } from 'lucide-react';
import { signOut, storedKey } from '../api/session.ts';
import { createStore } from '../api/store.ts';
import { Button } from '../ui/button.tsx';

const THEME_ITEM = 'evalgraph.theme';
const THEMES = [
  { name: 'system', icon: Monitor },
  { name: 'light', icon: Sun },
  { name: 'dark', icon: Moon },
];

const theme = createStore(localStorage.getItem(THEME_ITEM) ?? 'system');
document.documentElement.dataset.theme = theme.get();

function choose(name: string): void {
  localStorage.setItem(THEME_ITEM, name);
  document.documentElement.dataset.theme = name;
  theme.set(name);
}

export function Preferences() {
  const current = theme.useValue();
  return (
    <div className="preferences row">
      <div className="segmented">
        {THEMES.map(({ name, icon: Icon }) => (
          <button
            key={name}
            type="button"
            aria-label={`Use the ${name} theme`}
            title={`Use the ${name} theme`}
            aria-pressed={name === current}
            onClick={() => choose(name)}
          >
            <Icon />
          </button>
        ))}
      </div>
      {storedKey() && <Button variant="ghost" icon={LogOut} aria-label="Sign out" title="Sign out" onClick={signOut} />}
    </div>
  );
}
