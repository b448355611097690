import './names.ts';
import './opening.ts';
import './scoring.ts';
import './gate.ts';
import './plugins.ts';
