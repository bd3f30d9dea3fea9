/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Lists the rules by which an edge is in a story or out of it. Each is applied in one place,
 * which the comments here name, and --explain prints these reasons.
 */
#ifndef PROVCAP_STORY_RULES_H
#define PROVCAP_STORY_RULES_H

#include <stdbool.h>

/* clang-format off */

/* X(identifier, name, whether it puts an edge in, reason) */
#define PROVCAP_RULES(X) \
	/* process_rules.c */ \
	X(FLOW, "flow", true, \
	  "A process that does one job may pass on anything that it has taken in.") \
	X(ANCESTOR, "ancestor", true, \
	  "A process acts for whoever started it.") \
	X(SERVICE, "service", false, \
	  "Whoever started a service is not behind its requests, jobs and logins.") \
	X(REQUEST, "request", true, \
	  "A server did both for one request.") \
	X(OTHER_REQUEST, "other-request", false, \
	  "A server did this for another request, or for none.") \
	X(COMMAND, "command", true, \
	  "A shell or another launcher took this in for that very command.") \
	X(OTHER_COMMAND, "other-command", false, \
	  "A shell or another launcher did this for another command.") \
	X(RELAYED, "relayed", true, \
	  "A process that passes data along in turns did both in one turn.") \
	X(OTHER_TURN, "other-turn", false, \
	  "A process that passes data along in turns did this in another turn.") \
	X(BURST, "burst", true, \
	  "Both happened during a burst, in which single messages are not recorded.") \
	X(CHANGED_CODE, "changed-code", true, \
	  "A program or library that was changed lies behind all that runs it.") \
	X(CHANGED_SETTING, "changed-setting", true, \
	  "After reading this changed file, a launcher ran a new command for the user who changed it.") \
	X(SCREEN, "screen", false, \
	  "What a terminal shows is not taken for a cause of what is typed on it.") \
	X(LOOKUP, "lookup", false, \
	  "Asking a name server or a local daemon is a part of running, and not of the work.") \
	X(WAKEUP, "wakeup", false, \
	  "A pipe that a process both writes and reads carries signals, and not data.") \
	/* file_rules.c */ \
	X(ROUTINE, "routine", false, \
	  "The file is the system's or many programs read it, and no command line names it.") \
	X(SHARED, "shared", false, \
	  "Many processes write to this log or memory, so it says nothing of any one reader.") \
	X(CONTENT, "content", true, \
	  "The file was not emptied between the write and the read.") \
	X(OVERWRITTEN, "overwritten", false, \
	  "The file was emptied between the write and the read.") \
	X(TOUCHED, "touched", true, \
	  "This changed the object without moving data.") \
	/* stream_rules.c */ \
	X(CONSUMED, "consumed", true, \
	  "A read of a pipe, socket or terminal gets what was written since the read before it.") \
	X(OTHER_MESSAGE, "other-message", false, \
	  "This is another message on the same channel, or one in the other direction.") \
	X(OTHER_END, "other-end", true, \
	  "This is the same connection, on another host or behind NAT.") \
	/* story.c */ \
	X(DETOUR, "detour", false, \
	  "This leads only to what the story has already.")

#define PROVCAP_RULE_ENUMERATOR(id, ...) PROVCAP_BY_##id,

enum provcap_story_rule {
	PROVCAP_RULES(PROVCAP_RULE_ENUMERATOR)
	PROVCAP_STORY_RULES
};

/* clang-format on */

struct provcap_story_rule_info {
	const char *name;
	bool includes;
	const char *reason;
};

static inline const struct provcap_story_rule_info *
provcap_story_rule_info(enum provcap_story_rule rule)
{
#define PROVCAP_RULE_ROW(id, ...) { __VA_ARGS__ },
	static const struct provcap_story_rule_info rules[] = { PROVCAP_RULES(
		PROVCAP_RULE_ROW) };

	return &rules[rule];
}

#endif
