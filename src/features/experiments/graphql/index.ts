import './lists.ts';
import './mutations.ts';
import './import.ts';
import './output.ts';
import './transcript.ts';
import './aliases.ts';
import './default-baseline.ts';
