/* SPDX-License-Identifier: GPL-2.0 */
/* What every program has: options, messages and an exit status. */
#ifndef PROVCAP_COMMAND_H
#define PROVCAP_COMMAND_H

#include "util/error.h"

#define EXIT_USAGE 2

struct command {
	const char *name;
	const char *operands; /* as help shows them */
	const char *summary;
	const char *details;
	const GOptionEntry *options;
	const GOptionEntry *more_options; /* shared with other commands */
	int least_operands;
	int most_operands;
	/* The first operand ends the options: the rest are another program's. */
	bool wraps_program;
	/* Sets *@error or returns the exit status. @operands ends with NULL. */
	int (*run)(char **operands, GError **error);
};

#define FORMAT_OPTION(variable, choices)                                     \
	{                                                                    \
		"format", 'f', 0, G_OPTION_ARG_FILENAME, &(variable),        \
			"One of " choices "; the first by default", "FORMAT" \
	}

int run_program(const char *name,
		int (*dispatch)(int argc, char **argv, GError **error),
		int argc, char **argv);
int run_command(const struct command *command, const char *name, int argc,
		char **argv, GError **error);
bool flush_output(GError **error);
void say(const char *format, ...) G_GNUC_PRINTF(1, 2);
void say_line(const char *message);
void warn_of_journal(void *context, const char *message, bool damage);

#endif
