import './monitor.ts';
import './mutations.ts';
