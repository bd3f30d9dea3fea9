// SPDX-License-Identifier: GPL-2.0
/* Parses command lines, prints messages and sets the exit status for both programs. */
#include <errno.h>
#include <locale.h>
#include <sodium.h>
#include <stdlib.h>

#include "command.h"
#include "masking.h"
#include "records/escape.h"

char **program_arguments;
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

/*
 * Appends to @collectors a copy of each option that keeps all of its values, and to
 * @originals the option itself.
 */
static void add_collectors(GArray *collectors, const GOptionEntry *options,
			   GPtrArray *originals)
{
	for (; options && options->long_name; options++) {
		GOptionEntry collector = *options;

		collector.arg_data = g_new0(char **, 1);
		if (options->arg != G_OPTION_ARG_NONE)
			collector.arg = G_OPTION_ARG_FILENAME_ARRAY;
		g_array_append_val(collectors, collector);
		g_ptr_array_add(originals, (void *)options);
	}
}

static bool refuse_repeated_options(const struct command *command, char **argv,
				    GError **error)
{
	g_autoptr(GOptionContext) context = g_option_context_new(NULL);
	g_autoptr(GArray) collectors =
		g_array_new(TRUE, FALSE, sizeof(GOptionEntry));
	g_autoptr(GPtrArray) originals = g_ptr_array_new();
	g_auto(GStrv) arguments = g_strdupv(argv);

	add_collectors(collectors, command->options, originals);
	add_collectors(collectors, command->more_options, originals);
	add_collectors(collectors, command->masks ? masking_options : NULL,
		       originals);
	g_option_context_set_help_enabled(context, FALSE);
	g_option_context_add_main_entries(context, (void *)collectors->data,
					  NULL);
	/* If this fails it collects nothing, and run_command() says what is wrong. */
	g_option_context_parse_strv(context, &arguments, NULL);

	for (guint i = 0; i < collectors->len; i++) {
		const GOptionEntry *option = originals->pdata[i];
		g_autofree char ***collected =
			g_array_index(collectors, GOptionEntry, i).arg_data;
		g_auto(GStrv) values =
			option->arg == G_OPTION_ARG_NONE ? NULL : *collected;

		if (option->arg == G_OPTION_ARG_FILENAME_ARRAY)
			continue;
		for (char **value = values; value && *value; value++) {
			if (!*error && strcmp(*value, values[0]) != 0)
				(void)provcap_fail_usage(
					error,
					"--%s takes one value, and is given twice: as '%s' and as '%s'",
					option->long_name, values[0], *value);
		}
	}
	return !*error;
}

int run_command(const struct command *command, const char *name, int argc,
		char **argv, GError **error)
{
	g_autoptr(GOptionContext) context =
		g_option_context_new(command->operands);
	g_autoptr(GError) misuse = NULL;

	if (command->is_question &&
	    !refuse_repeated_options(command, argv, error))
		return EXIT_USAGE;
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
	if (command->masks)
		g_option_context_add_main_entries(context, masking_options,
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

static void print_help(FILE *out, const char *summary,
		       const struct command *const *commands)
{
	fprintf(out, "Usage: %s COMMAND [OPTION...]\n\n%s\n\n", program,
		summary);
	for (; *commands; commands++)
		fprintf(out, "  %-10s%s\n", (*commands)->name,
			(*commands)->summary);
	fprintf(out,
		"\n'%s COMMAND --help' describes one; '%s --version' gives the version.\n",
		program, program);
}

int run_chosen_command(const char *summary,
		       const struct command *const *commands, int argc,
		       char **argv, GError **error)
{
	g_autofree char *name = NULL;

	if (argc < 2) {
		print_help(stderr, summary, commands);
		return EXIT_USAGE;
	}
	if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") ||
	    !strcmp(argv[1], "help")) {
		print_help(stdout, summary, commands);
		return EXIT_SUCCESS;
	}
	while (*commands && strcmp(argv[1], (*commands)->name) != 0)
		commands++;
	if (!*commands)
		return provcap_fail_usage(
			error, "unknown command '%s': see '%s --help'", argv[1],
			program);
	name = g_strconcat(program, " ", argv[1], NULL);
	return run_command(*commands, name, argc - 1, argv + 1, error);
}

int run_program(const char *name,
		int (*dispatch)(int argc, char **argv, GError **error),
		int argc, char **argv)
{
	g_autoptr(GError) error = NULL;
	int status;

	program = name;
	program_arguments = g_strdupv(argv);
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
