import './interaction.ts';
import './mutations.ts';
import './rules.ts';
import './spend.ts';
import './transcript.ts';
import './session.ts';
