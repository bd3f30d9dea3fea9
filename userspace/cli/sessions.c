// SPDX-License-Identifier: GPL-2.0
/* Implements 'provcap sessions', which lists who logged in, from where and when. */
#include <stdlib.h>

#include "cli.h"
#include "common/text.h"
#include "export/summary.h"
#include "records/escape.h"
#include "report/sessions.h"

#define FORMATS "text|json"
#define HEADINGS "SESSION USER FROM TTY START END COMMANDS ROOT PROGRAM"
#define JOBS_SHOWN_MAX 10

static char *format_name;
static gboolean all, json;

struct listing {
	struct provcap_sessions sessions;
	struct provcap_selection *selection;
};

static void visit(void *context, const struct provcap_described *described)
{
	struct listing *listing = context;
	struct provcap_session *session =
		provcap_sessions_follow(&listing->sessions, described);

	if (provcap_selection_has(listing->selection, described) && session)
		session->selected = true;
}

static void set_time(json_t *object, const char *key, u64 time)
{
	char text[PROVCAP_TIME_MAX];

	provcap_text_time(text, time);
	provcap_json_set_text(object, key, time ? text : NULL);
}

static void print_json(const struct provcap_session *session)
{
	json_t *object = json_pack("{sI sI}", "session",
				   (json_int_t)session->number, "uid",
				   (json_int_t)session->uid);
	char address[INET6_ADDRSTRLEN];

	provcap_json_set_text(object, "user", session->user);
	if (session->from.family) {
		provcap_json_set_text(object, "address",
				      provcap_address_host(address,
							   &session->from));
		json_object_set_new(object, "port",
				    json_integer(session->from.port));
	}
	provcap_json_set_text(object, "tty", session->tty);
	set_time(object, session->start_recorded ? "start" : "first_seen",
		 session->first_time);
	set_time(object, "end", session->end_time);
	set_time(object, "last_seen", session->last_time);
	json_object_set_new(object, "commands",
			    json_integer((s64)session->commands));
	json_object_set_new(object, "became_root",
			    json_boolean(session->became_root));
	if (session->unprivileged)
		json_object_set_new(object, "unprivileged", json_true());
	provcap_json_set_text(object, "program", session->program);
	provcap_json_set_text(object, "container", session->container);
	provcap_json_set_text(object, "host", session->host);
	provcap_json_print(stdout, object);
}

static void add_row(struct provcap_table_printer *table,
		    const struct provcap_session *session)
{
	g_autofree char *number = g_strdup_printf("%u", session->number);
	g_autofree char *uid = g_strdup_printf("%u", session->uid);
	g_autofree char *first = provcap_summary_time(session->first_time);
	g_autofree char *start = g_strconcat(
		session->start_recorded ? "" : "before ", first, NULL);
	g_autofree char *end = session->end_time ?
				       provcap_summary_time(session->end_time) :
				       NULL;
	g_autofree char *commands = g_strdup_printf("%llu", session->commands);
	g_autofree char *program = g_strconcat(
		session->program ?: "-",
		session->unprivileged ? " (not as root)" : "",
		session->container ? " in " : NULL, session->container, NULL);
	char address[INET6_ADDRSTRLEN];

	provcap_table_add(
		table, stdout,
		(const char *[]){
			number, session->user ?: uid,
			session->from.family ?
				provcap_address_host(address, &session->from) :
				NULL,
			session->tty, start, end, commands,
			session->became_root ? "yes" : "no", program });
}

/* cron begins a session for each job, which would bury the logins of people. */
static bool is_job(const struct provcap_session *session)
{
	return session->program && !session->unprivileged &&
	       !session->from.family && !session->tty;
}

static void print(const GPtrArray *sessions, enum provcap_format format)
{
	struct provcap_table_printer *table = provcap_table_new(HEADINGS);
	guint shown = 0, jobs = 0;

	for (guint i = 0; i < sessions->len; i++) {
		const struct provcap_session *session = sessions->pdata[i];

		if (session->selected && is_job(session))
			jobs++;
	}
	all |= format == PROVCAP_FORMAT_JSON || jobs <= JOBS_SHOWN_MAX;
	for (guint i = 0; i < sessions->len; i++) {
		const struct provcap_session *session = sessions->pdata[i];

		if (!session->selected || (!all && is_job(session)))
			continue;
		if (format == PROVCAP_FORMAT_JSON)
			print_json(session);
		else
			add_row(table, session);
		shown++;
	}
	provcap_table_finish(table);
	fflush(stdout);
	if (!all)
		say("%u sessions with no terminal and no address, such as cron's, are left out: --all lists them",
		    jobs);
	else if (!shown && sessions->len)
		say("none of the journal's %u sessions matches the filters",
		    sessions->len);
	else if (!shown)
		say("the journal has no sessions: no one logged in through pam_loginuid, or release 1 recorded it");
}

static int run(char **operands, GError **error)
{
	const char *folder = journal_or_default(operands[0], error);
	struct listing listing = { 0 };
	enum provcap_format format;

	if (folder && provcap_parse_format(json ? "json" : format_name, FORMATS,
					   &format, error))
		listing.selection = provcap_selection_new(&selectors, error);
	if (!listing.selection)
		return EXIT_USAGE;
	provcap_sessions_init(&listing.sessions);
	if (read_described(folder, NULL, visit, &listing, error))
		print(listing.sessions.all, format);
	provcap_sessions_clear(&listing.sessions);
	provcap_selection_free(listing.selection);
	return EXIT_SUCCESS;
}

static const GOptionEntry options[] = {
	FORMAT_OPTION(format_name, FORMATS),
	JSON_OPTION(json),
	{ "all", 'a', 0, G_OPTION_ARG_NONE, &all,
	  "List the sessions of jobs too, however many", NULL },
	G_OPTION_ENTRY_NULL,
};

const struct command sessions_command = {
	.name = "sessions",
	.operands = "[DIR]",
	.summary = "List who logged in, from where and when",
	.details =
		"With filters, it lists the sessions that have a record which passes them.",
	.options = options,
	.more_options = selection_options,
	.most_operands = 1,
	.is_question = true,
	.run = run,
};
