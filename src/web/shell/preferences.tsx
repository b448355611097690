import { Monitor, Moon, Sun } from 'lucide-react';
import { createStore } from '../api/store.ts';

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
    </div>
  );
}
