import './span.ts';
import './trace.ts';
import './lists.ts';
import './search.ts';
import './session.ts';
