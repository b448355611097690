import './runs.ts';
import './tries.ts';
