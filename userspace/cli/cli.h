/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROVCAP_CLI_H
#define PROVCAP_CLI_H

#include "format/records.h"
#include "lib/error.h"

#define EXIT_USAGE 2

struct command {
	const char *name;
	const char *operands; /* as help shows them */
	const char *summary;
	const char *details;
	const GOptionEntry *options;
	int least_operands;
	int most_operands;
	/* The first operand ends the options: the rest are another program's. */
	bool wraps_program;
	/* Sets *@error or returns the exit status. @operands ends with NULL. */
	int (*run)(char **operands, GError **error);
};

extern const struct command record_command, tail_command, export_command,
	trace_command, status_command, policy_command, release_command;

#define FORMAT_OPTION(variable)                                       \
	{                                                             \
		"format", 'f', 0, G_OPTION_ARG_FILENAME, &(variable), \
			"text (the default) or json", "FORMAT"        \
	}

bool parse_format(const char *name, enum provcap_format *format,
		  GError **error);
GBytes *read_policy(const char *path, GError **error);
bool flush_output(GError **error);
void say(const char *format, ...) G_GNUC_PRINTF(1, 2);

#endif
