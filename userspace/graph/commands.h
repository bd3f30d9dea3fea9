/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Declares how the command line of a process is kept, and how its secrets are masked when it
 * is read back. The index has the secrets, as the journal does.
 */
#ifndef PROVCAP_COMMANDS_H
#define PROVCAP_COMMANDS_H

#include "graph.h"

/* Returns the arguments in @record, joined by spaces, or NULL. The caller frees them. */
char *provcap_command_keep(struct provcap_graph *graph,
			   const struct provcap_record *record);
/* Returns @command as the graph's redactor masks it. It lasts as long as the cache. */
const char *provcap_command_mask(struct provcap_graph *graph,
				 const char *command);

#endif
