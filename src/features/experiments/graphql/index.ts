import './lists.ts';
import './mutations.ts';
import './output.ts';
import './aliases.ts';
