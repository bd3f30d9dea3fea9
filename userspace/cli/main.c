// SPDX-License-Identifier: GPL-2.0
/* Dispatches the provcap program to its commands, and prints its help. */
#include <stdlib.h>

#include "cli.h"

static const struct command *const commands[] = {
	&record_command,   &tail_command,    &export_command, &trace_command,
	&sessions_command, &ps_command,	     &index_command,  &status_command,
	&doctor_command,   &policy_command,  &keygen_command, &verify_command,
	&sgx_command,	   &release_command,
};

static void print_help(FILE *out)
{
	fputs("Usage: provcap COMMAND [OPTION...]\n\n"
	      "Record where everything on this host came from, and trace it.\n\n",
	      out);
	for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
		fprintf(out, "  %-10s%s\n", commands[i]->name,
			commands[i]->summary);
	fputs("\n'provcap COMMAND --help' describes one; 'provcap --version' gives the version.\n",
	      out);
}

/*
 * A command that answers a question must not silently drop a part of it. The others
 * let a later option override an earlier one, as the settings of a service do.
 */
static bool answers_question(const struct command *command)
{
	return command == &tail_command || command == &export_command ||
	       command == &trace_command || command == &sessions_command ||
	       command == &ps_command;
}

static int dispatch(int argc, char **argv, GError **error)
{
	if (argc < 2) {
		print_help(stderr);
		return EXIT_USAGE;
	}
	if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") ||
	    !strcmp(argv[1], "help")) {
		print_help(stdout);
		return EXIT_SUCCESS;
	}

	for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
		g_autofree char *name =
			g_strconcat("provcap ", commands[i]->name, NULL);

		if (strcmp(argv[1], commands[i]->name) != 0)
			continue;
		if (answers_question(commands[i]) &&
		    !refuse_repeated_options(commands[i], argv + 1, error))
			return EXIT_USAGE;
		return run_command(commands[i], name, argc - 1, argv + 1,
				   error);
	}
	return provcap_fail_usage(
		error, "unknown command '%s': see 'provcap --help'", argv[1]);
}

int main(int argc, char **argv)
{
	return run_program("provcap", dispatch, argc, argv);
}
