// SPDX-License-Identifier: GPL-2.0
/* Parses command lines, prints messages and sets the exit status for both programs. */
#include <errno.h>
#include <locale.h>
#include <sodium.h>
#include <stdlib.h>

#include "command.h"
#include "records/escape.h"

static const char *program;

void say(const char *format, ...)
{
	g_autofree char *message = NULL, *text = NULL;
	va_list arguments;

	va_start(arguments, format);
	message = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	text = provcap_escape_for_terminal(message, strlen(message));
	fprintf(stderr, "%s: %s\n", program, text);
}

void say_line(const char *message)
{
	say("%s", message);
}

void warn_of_journal(void *context, const char *message, bool damage)
{
	say_line(message);
}

bool flush_output(GError **error)
{
	if (fflush(stdout) == 0 && !ferror(stdout))
		return true;
	if (errno == EPIPE)
		exit(EXIT_SUCCESS);
	return provcap_fail(error, "cannot write the output: %m");
}

int run_command(const struct command *command, const char *name, int argc,
		char **argv, GError **error)
{
	g_autoptr(GOptionContext) context =
		g_option_context_new(command->operands);
	g_autoptr(GError) misuse = NULL;

	g_set_prgname(name);
	g_option_context_set_summary(context, command->summary);
	g_option_context_set_description(context, command->details);
	g_option_context_set_strict_posix(context, command->wraps_program);
	if (command->options)
		g_option_context_add_main_entries(context, command->options,
						  NULL);

	if (command->more_options)
		g_option_context_add_main_entries(context,
						  command->more_options, NULL);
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

int run_program(const char *name,
		int (*dispatch)(int argc, char **argv, GError **error),
		int argc, char **argv)
{
	g_autoptr(GError) error = NULL;
	int status;

	program = name;
	if (argc == 2 && !strcmp(argv[1], "--version")) {
		printf("%s " PROVCAP_VERSION "\n", name);
		return EXIT_SUCCESS;
	}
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
