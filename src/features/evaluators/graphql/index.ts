import './evaluator.ts';
import './kinds.ts';
