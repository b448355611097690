import './span.ts';
import './trace.ts';
import './lists.ts';
import './statistics.ts';
