import './items.ts';
import './context.ts';
import './slices.ts';
import './rescoring.ts';
import './measures.ts';
import './side-by-side.ts';
