import './arena.ts';
import './cases.ts';
import './mutations.ts';
import './client-arenas.ts';
