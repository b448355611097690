import './queue.ts';
import './item.ts';
import './findings.ts';
import './mutations.ts';
import './filling.ts';
import './reviewing.ts';
import './datasets.ts';
