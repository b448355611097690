import './groups.ts';
import './result-groups.ts';
import './statistics.ts';
