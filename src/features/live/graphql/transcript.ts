import { withParts } from '../../../evaluation/large-parts.ts';
import { withToolNames } from '../../../formats/messages/transcript.ts';
import { builder } from '../../../graphql/builder.ts';
import { ChatMessage } from '../../experiments/graphql/transcript.ts';
import { readSubjects } from '../subjects.ts';
import { LiveInteraction } from './interaction.ts';

builder.prismaObjectField(LiveInteraction, 'transcript', (t) =>
  t.field({
    type: [ChatMessage],
    nullable: true,
    description: 'The conversation that an evaluator would be given now. Null if it has none, or cannot be read whole.',
    async resolve({ id }, _, { db }) {
      const [reading] = await readSubjects(db, await db.liveInteraction.findMany({ where: { id } }));
      if (!reading || reading.subject.error !== undefined) return null;
      const { transcript } = (await withParts(reading.subject, ['transcript'])).sample;
      return transcript && withToolNames(transcript);
    },
  }),
);
