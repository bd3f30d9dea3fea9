// SPDX-License-Identifier: GPL-2.0
/* Implements 'provcap ps', which prints the tree of the processes in a journal. */
#include <stdlib.h>

#include "cli.h"
#include "common/text.h"
#include "export/summary.h"
#include "records/escape.h"
#include "report/process_tree.h"
#include "trace/record_target.h"

#define FORMATS "text|json"
#define HEADINGS "PID USER LOGIN SESSION START END COMMAND"
/* Deeper processes are indented no further, and show their depth instead. */
#define INDENT_MAX 40

static char *format_name;
static gboolean json;

struct listing {
	enum provcap_format format;
	const char *text; /* the target, or NULL for all processes */
	struct provcap_record_target target;
	struct provcap_process_tree tree;
	struct provcap_table_printer *table;
	bool found;
};

static bool is_of_target(struct listing *listing,
			 const struct provcap_described *described)
{
	struct provcap_node node =
		provcap_process_node(&described->entry.record->process);
	char id[PROVCAP_NODE_ID_MAX];

	if (!listing->text)
		return true;
	if (!g_str_has_prefix(listing->text, "id:"))
		return provcap_record_target_has(&listing->target, described);
	provcap_node_id(id, &node, described->entry.origin);
	return !strcmp(id, listing->text + strlen("id:"));
}

static void visit(void *context, const struct provcap_described *described)
{
	struct listing *listing = context;
	struct provcap_tree_process *process =
		provcap_process_tree_follow(&listing->tree, described);

	if (is_of_target(listing, described) && process)
		listing->found = process->is_target = true;
}

static void print_json(const struct provcap_tree_process *process, guint index,
		       guint depth)
{
	const struct provcap_run *run = process->runs->pdata[index];
	json_t *object = json_pack("{ss sI sI sb}", "id", run->id, "pid",
				   (json_int_t)process->pid, "depth",
				   (json_int_t)depth, "target",
				   process->is_target);
	char time[PROVCAP_TIME_MAX];

	if (process->parent)
		json_object_set_new(object, "parent_pid",
				    json_integer(process->parent->pid));
	if (run->users)
		json_object_update_new(object,
				       json_pack("{sI sI}", "uid",
						 (json_int_t)run->uid, "euid",
						 (json_int_t)run->euid));
	if (run->session)
		json_object_set_new(object, "session",
				    json_integer(run->session));
	provcap_json_set_text(object, "user", run->user);
	provcap_json_set_text(object, "login", run->login);
	provcap_json_set_text(object, "exe", run->exe);
	provcap_json_set_text(object, "command", run->command);
	provcap_json_set_text(object, "container", run->container);
	provcap_json_set_text(
		object, "began_with",
		run->began_with ? provcap_event_info(run->began_with)->name :
				  NULL);
	provcap_text_time(time, run->time);
	provcap_json_set_text(object, "time", time);
	provcap_text_time(time, process->end_time);
	provcap_json_set_text(
		object, "end",
		process->end_time && index + 1 == process->runs->len ? time :
								       NULL);
	provcap_json_print(stdout, object);
}

/* A process chooses its own argv[0], so the program shown is the real one. */
static char *command_cell(const struct provcap_tree_process *process,
			  guint index, guint depth, bool marked)
{
	const struct provcap_run *run = process->runs->pdata[index];
	GString *text = g_string_new(NULL);

	g_string_append_printf(text, "%c %*s", marked ? '*' : ' ',
			       2 * (int)MIN(depth, INDENT_MAX), "");
	if (depth > INDENT_MAX)
		g_string_append_printf(text, "[depth %u] ", depth);
	g_string_append_printf(text, "%s%s", index ? "then " : "",
			       run->exe && *run->exe ? run->exe :
						       "(not recorded)");
	if (run->began_with == PROVCAP_EVENT_PROCESS_FORK)
		g_string_append(text, " (fork)");
	else if (run->command)
		g_string_append(text, strchrnul(run->command, ' '));
	if (run->container)
		g_string_append_printf(text, " [container %s]", run->container);
	return g_string_free(text, FALSE);
}

static void add_row(const struct listing *listing,
		    const struct provcap_tree_process *process, guint index,
		    guint depth)
{
	const struct provcap_run *run = process->runs->pdata[index];
	bool began = run->began_with &&
		     run->began_with != PROVCAP_EVENT_PROCESS_PRESENT;
	bool ended = process->end_time && index + 1 == process->runs->len;
	g_autofree char *pid = g_strdup_printf("%u", process->pid);
	g_autofree char *session =
		run->session ? g_strdup_printf("%u", run->session) : NULL;
	g_autofree char *start = began ? provcap_summary_time(run->time) : NULL;
	g_autofree char *end = ended ? provcap_summary_time(process->end_time) :
				       NULL;
	g_autofree char *command = command_cell(
		process, index, depth, listing->text && process->is_target);

	provcap_table_add(listing->table, stdout,
			  (const char *[]){ pid, run->users, run->login,
					    session, start, end, command });
}

/* The walk does not recurse, because a chain of forks can be as long as the journal. */
static void print_below(const struct listing *listing,
			const struct provcap_tree_process *process)
{
	guint depth = 0, targets_above = 0;

	for (;;) {
		bool shown = targets_above || process->is_target ||
			     process->has_target_below;

		for (guint i = 0; shown && i < process->runs->len; i++) {
			if (listing->format == PROVCAP_FORMAT_JSON)
				print_json(process, i, depth);
			else
				add_row(listing, process, i, depth);
		}
		if (shown && process->first_child) {
			targets_above += process->is_target;
			process = process->first_child;
			depth++;
			continue;
		}
		for (; depth && !process->next_sibling; depth--) {
			process = process->parent;
			targets_above -= process->is_target;
		}
		if (!depth)
			return;
		process = process->next_sibling;
	}
}

static void print(struct listing *listing)
{
	const GPtrArray *all = listing->tree.all;

	for (guint i = 0; i < all->len; i++) {
		struct provcap_tree_process *process = all->pdata[i];
		struct provcap_tree_process *above =
			process->is_target ? process->parent : NULL;

		for (; above && !above->has_target_below; above = above->parent)
			above->has_target_below = true;
	}
	listing->table = provcap_table_new(HEADINGS);
	for (guint i = 0; i < all->len; i++) {
		const struct provcap_tree_process *process = all->pdata[i];

		if (!process->parent)
			print_below(listing, process);
	}
	provcap_table_finish(listing->table);
}

static void list(struct listing *listing, const char *folder, GError **error)
{
	struct provcap_redactor *redactor;

	if (!choose_redactor(listing->format != PROVCAP_FORMAT_JSON, &redactor,
			     error) ||
	    (listing->text &&
	     !provcap_record_target_parse(&listing->target, listing->text,
					  error)) ||
	    !read_described(folder, redactor, visit, listing, error))
		return;
	if (listing->found)
		print(listing);
	else
		(void)provcap_fail(error,
				   "no process in the journal matches '%s'",
				   listing->text ?: "");
}

/* A single operand is the journal if it is a folder, or if the host has no journal of its own. */
static int run(char **operands, GError **error)
{
	bool has_folder = operands[0] &&
			  (operands[1] ||
			   g_file_test(operands[0], G_FILE_TEST_IS_DIR) ||
			   !journal_or_default(NULL, NULL));
	const char *folder =
		journal_or_default(has_folder ? operands[0] : NULL, error);
	const char *given = operands[0] ? operands[has_folder] : NULL;
	bool is_pid = given && *given && !given[strspn(given, "0123456789")];
	g_autofree char *text =
		given ? g_strconcat(is_pid ? "pid:" : "", given, NULL) : NULL;
	struct listing listing = { .text = text };

	if (!folder || !provcap_parse_format(json ? "json" : format_name,
					     FORMATS, &listing.format, error))
		return EXIT_USAGE;
	provcap_process_tree_init(&listing.tree);
	list(&listing, folder, error);
	provcap_process_tree_clear(&listing.tree);
	provcap_record_target_clear(&listing.target);
	return EXIT_SUCCESS;
}

static const GOptionEntry options[] = {
	FORMAT_OPTION(format_name, FORMATS),
	JSON_OPTION(json),
	G_OPTION_ENTRY_NULL,
};

const struct command ps_command = {
	.name = "ps",
	.operands = "[DIR] [TARGET]",
	.summary = "Print the tree of processes",
	.details =
		"With a TARGET, it prints the processes that match, marked with a star, and their\n"
		"ancestors and descendants. TARGET is a pid, or as for 'provcap trace': a path or an\n"
		"address stands for the processes that used it. Text masks secrets.",
	.options = options,
	.masks = true,
	.most_operands = 2,
	.is_question = true,
	.run = run,
};
