// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <locale.h>
#include <sodium.h>
#include <stdlib.h>

#include "cli.h"
#include "format/name.h"

static const struct command *const commands[] = {
	&record_command, &tail_command,	  &export_command,  &trace_command,
	&status_command, &policy_command, &release_command,
};

/* One line on standard error. It may quote names, so it is escaped. */
void say(const char *format, ...)
{
	g_autofree char *message = NULL, *text = NULL;
	va_list arguments;

	va_start(arguments, format);
	message = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	text = provcap_name_for_terminal(message, strlen(message));
	fprintf(stderr, "provcap: %s\n", text);
}

bool parse_format(const char *name, enum provcap_format *format, GError **error)
{
	if (!name || !strcmp(name, "text"))
		*format = PROVCAP_FORMAT_TEXT;
	else if (!strcmp(name, "json"))
		*format = PROVCAP_FORMAT_JSON;
	else
		return provcap_fail_usage(
			error, "unknown format '%s': use text or json", name);
	return true;
}

/* A closed pipe ends the program quietly, even if it began with SIGPIPE ignored. */
bool flush_output(GError **error)
{
	if (fflush(stdout) == 0 && !ferror(stdout))
		return true;
	if (errno == EPIPE)
		exit(EXIT_SUCCESS);
	return provcap_fail(error, "cannot write the output: %m");
}

static void print_help(FILE *out)
{
	fputs("Usage: provcap COMMAND [OPTION...]\n\n"
	      "Record where everything on this host came from, and trace it.\n\n",
	      out);
	for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
		fprintf(out, "  %-9s%s\n", commands[i]->name,
			commands[i]->summary);
	fputs("\n'provcap COMMAND --help' describes one; 'provcap --version' gives the version.\n",
	      out);
}

static int run_command(const struct command *command, int argc, char **argv,
		       GError **error)
{
	g_autoptr(GOptionContext)
		context = g_option_context_new(command->operands);
	g_autofree char *name = g_strconcat("provcap ", command->name, NULL);
	g_autoptr(GError) misuse = NULL;

	g_set_prgname(name);
	g_option_context_set_summary(context, command->summary);
	g_option_context_set_description(context, command->details);
	g_option_context_set_strict_posix(context, command->wraps_program);
	if (command->options)
		g_option_context_add_main_entries(context, command->options,
						  NULL);

	if (!g_option_context_parse(context, &argc, &argv, &misuse))
		return provcap_fail_usage(error, "%s: see '%s --help'",
					  misuse->message, name);

	/* GLib leaves the "--" in place if an operand looks like an option. */
	argv[argc--] = NULL;
	argv++;
	if (argc && !strcmp(argv[0], "--")) {
		argc--;
		argv++;
	}
	if (argc < command->least_operands || argc > command->most_operands)
		return provcap_fail_usage(
			error, "too %s arguments: see '%s --help'",
			argc < command->least_operands ? "few" : "many", name);
	return command->run(argv, error);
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
	if (!strcmp(argv[1], "--version")) {
		puts("provcap " PROVCAP_VERSION);
		return EXIT_SUCCESS;
	}

	for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
		if (!strcmp(argv[1], commands[i]->name))
			return run_command(commands[i], argc - 1, argv + 1,
					   error);
	}
	return provcap_fail_usage(
		error, "unknown command '%s': see 'provcap --help'", argv[1]);
}

int main(int argc, char **argv)
{
	g_autoptr(GError) error = NULL;
	int status;

	setlocale(LC_CTYPE, "C.UTF-8");
	if (sodium_init() < 0) {
		say("cannot start libsodium");
		return EXIT_FAILURE;
	}

	status = dispatch(argc, argv, &error);
	if (!error && flush_output(&error))
		return status;

	say("%s", error->message);
	return g_error_matches(error, PROVCAP_ERROR, PROVCAP_ERROR_USAGE) ?
		       EXIT_USAGE :
		       EXIT_FAILURE;
}
