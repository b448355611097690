import './lists.ts';
import './mutations.ts';
import './import.ts';
import './output.ts';
import './aliases.ts';
