import './user.ts';
import './users.ts';
import './sessions.ts';
import './members.ts';
import './invitations.ts';
