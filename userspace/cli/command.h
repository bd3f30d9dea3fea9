/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Declares what the programs share: options, messages and the exit
 * status.
 */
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
	bool masks; /* it takes the options of masking.h */
	/*
	 * It must not silently drop a part of what it is asked. Other commands let a later option
	 * override an earlier one, as the settings of a service do.
	 */
	bool is_question;
	int least_operands;
	int most_operands;
	/*
	 * If set, options end at the first operand, and the rest belong to another
	 * program.
	 */
	bool wraps_program;
	/* Sets *@error or returns the exit status. @operands ends with NULL. */
	int (*run)(char **operands, GError **error);
};

/* As the program was given them. */
extern char **program_arguments;

#define FORMAT_OPTION(variable, choices)                                     \
	{                                                                    \
		"format", 'f', 0, G_OPTION_ARG_FILENAME, &(variable),        \
			"One of " choices "; the first by default", "FORMAT" \
	}

/*
 * Does the work of main(): handles --version, calls @dispatch, prints its error if
 * it set one, and returns the exit status.
 */
int run_program(const char *name,
		int (*dispatch)(int argc, char **argv, GError **error),
		int argc, char **argv);
/*
 * Parses the options and operands of @command, and runs it. @name is how it was
 * called, such as "provcap trace".
 */
int run_command(const struct command *command, const char *name, int argc,
		char **argv, GError **error);
/* Runs the one of @commands that @argv names, or prints the help. The list ends with NULL. */
int run_chosen_command(const char *summary,
		       const struct command *const *commands, int argc,
		       char **argv, GError **error);
/*
 * Flushes standard output. If that is a closed pipe, the program exits quietly,
 * even if it was started with SIGPIPE ignored.
 */
bool flush_output(GError **error);
/*
 * Prints one line on standard error, after the program's name. The text is escaped
 * for the terminal, because it may quote recorded names.
 */
void say(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* These adapt say() to the callbacks of the recorder and of the journal reader. */
void say_line(const char *message);
void warn_of_journal(void *context, const char *message, bool damage);

#endif
