// SPDX-License-Identifier: GPL-2.0
/* Writes alerts for people, on a terminal or in the system journal. */
#include <sys/uio.h>
#include <syslog.h>
#include <systemd/sd-journal.h>
#include <unistd.h>

#include "alert.h"
#include "records/escape.h"
#include "render/narration.h"
#include "render/words.h"

#define TITLE_WIDTH 120
#define BRIEF_WIDTH 100
#define BRIEFS_OF_RULE 3
/* Without this, sd_journal_sendv() drops a message and still succeeds. */
#define JOURNAL_SOCKET "/run/systemd/journal/socket"

static void append_title(GString *text, const struct provcap_alert *alert)
{
	g_autofree char *level =
		g_ascii_strup(provcap_level_name(alert->rule->level), -1);

	g_string_append_printf(text, "%s: ", level);
	provcap_append_name(text, alert->rule->title, TITLE_WIDTH);
}

/* The licence of SigmaHQ's rules asks that a match be shown with their author. */
static void append_rule(GString *text, const struct provcap_sigma_rule *rule)
{
	provcap_append_name(text, rule->name ?: rule->id ?: rule->file, -1);
	if (rule->author) {
		g_string_append(text, ", by ");
		provcap_append_name(text, rule->author, -1);
	}
}

static void append_when(GString *text, const struct provcap_alert *alert)
{
	g_autofree char *first = provcap_story_time(alert->time, true);
	g_autofree char *last = provcap_story_time(alert->last_time, false);

	g_string_append_printf(text, "%s UTC", first);
	if (alert->count > 1)
		g_string_append_printf(text, ", and %llu more %s until %s",
				       alert->count - 1,
				       alert->count > 2 ? "times" : "time",
				       last);
}

static void append_whole(GString *text, const struct provcap_alert *alert)
{
	append_title(text, alert);
	g_string_append(text, "\n  When   ");
	append_when(text, alert);
	g_string_append(text, ", on ");
	provcap_append_name(text, alert->host, -1);
	g_string_append_printf(text, " (incident %s)\n", alert->incident);
	if (alert->who)
		g_string_append_printf(text, "  Who    %s\n", alert->who);
	g_string_append_printf(text, "  What   %s\n", alert->what);
	for (guint i = 0; i < alert->chains->len; i++)
		g_string_append_printf(text, "  %-6s %s\n", i ? "" : "Story",
				       (char *)alert->chains->pdata[i]);
	if (alert->is_incomplete)
		g_string_append(
			text,
			"         The story may be incomplete, and the command below says why.\n");
	g_string_append(text, "  Rule   ");
	append_rule(text, alert->rule);
	g_string_append_printf(text, "\n  More   %s\n", alert->command);
}

/* A chain is news if it starts where none that has been shown does. */
static bool is_news(GHashTable *shown, const char *chain)
{
	const char *arrow = strstr(chain, " → ");
	g_autofree char *start = g_strndup(chain, arrow ? arrow - chain : 0);
	const char *party = strrchr(start, ' ');

	return party && g_hash_table_add(shown, g_strdup(party));
}

static void append_brief(GString *text, const struct provcap_alert *alert,
			 GHashTable *shown)
{
	g_autofree char *what = g_utf8_substring(
		alert->what, 0,
		MIN(g_utf8_strlen(alert->what, -1), BRIEF_WIDTH));

	g_string_append(text, "  Also   ");
	append_title(text, alert);
	g_string_append(text, " (");
	append_rule(text, alert->rule);
	g_string_append(text, ")\n         ");
	append_when(text, alert);
	g_string_append_printf(text, ": %s%s\n", what,
			       alert->what[strlen(what)] ? "..." : "");
	for (guint i = 0; i < alert->chains->len; i++) {
		if (is_news(shown, alert->chains->pdata[i]))
			g_string_append_printf(text, "         %s\n",
					       (char *)alert->chains->pdata[i]);
	}
}

/* The first alert of the highest level is printed whole, and the others under it. */
void provcap_alerts_print(FILE *out, const GPtrArray *alerts)
{
	g_autoptr(GHashTable) shown =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GHashTable) briefs = g_hash_table_new(NULL, NULL);
	const struct provcap_alert *chief = alerts->pdata[0];
	g_autoptr(GString) text = g_string_new(NULL);
	guint left_out = 0;

	for (guint i = 0; i < alerts->len; i++) {
		const struct provcap_alert *alert = alerts->pdata[i];

		if (alert->rule->level > chief->rule->level)
			chief = alert;
	}
	append_whole(text, chief);
	for (guint i = 0; i < chief->chains->len; i++)
		is_news(shown, chief->chains->pdata[i]);
	for (guint i = 0; i < alerts->len; i++) {
		const struct provcap_alert *alert = alerts->pdata[i];
		guint count = GPOINTER_TO_UINT(
			g_hash_table_lookup(briefs, alert->rule));

		if (alert == chief)
			continue;
		g_hash_table_insert(briefs, (void *)alert->rule,
				    GUINT_TO_POINTER(count + 1));
		if (count < BRIEFS_OF_RULE)
			append_brief(text, alert, shown);
		else
			left_out++;
	}
	if (left_out)
		g_string_append_printf(
			text,
			"  Also   %u more of the same rules, which --format json lists\n",
			left_out);
	fprintf(out, "%s\n", text->str);
}

static void clear_field(void *field)
{
	g_free(((struct iovec *)field)->iov_base);
}

/* A @value that is NULL is left out. */
static void add_field(GArray *fields, const char *name, const char *value)
{
	struct iovec field;

	if (!value)
		return;
	field.iov_base = g_strconcat(name, "=", value, NULL);
	field.iov_len = strlen(field.iov_base);
	g_array_append_val(fields, field);
}

static void add_number(GArray *fields, const char *name, u64 number)
{
	g_autofree char *text = g_strdup_printf("%llu", number);

	add_field(fields, name, text);
}

static const char *text_in(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key));
}

bool provcap_alert_log(const struct provcap_alert *alert, GError **error)
{
	static const int priorities[] = { LOG_INFO, LOG_NOTICE, LOG_WARNING,
					  LOG_ERR, LOG_CRIT };
	g_autoptr(GArray) fields =
		g_array_new(FALSE, FALSE, sizeof(struct iovec));
	const json_t *process = json_object_get(alert->record, "process");
	g_autoptr(GString) message = g_string_new(NULL);
	const struct provcap_sigma_rule *rule = alert->rule;
	int result;

	if (access(JOURNAL_SOCKET, W_OK) != 0)
		return provcap_fail(
			error,
			"cannot write to the system journal at " JOURNAL_SOCKET
			": %m");
	g_array_set_clear_func(fields, clear_field);
	append_whole(message, alert);
	add_field(fields, "MESSAGE", g_strchomp(message->str));
	add_number(fields, "PRIORITY", priorities[rule->level]);
	add_field(fields, "SYSLOG_IDENTIFIER", "provcap-detect");
	add_field(fields, "PROVCAP_ALERT", alert->id);
	add_field(fields, "PROVCAP_INCIDENT", alert->incident);
	add_number(fields, "PROVCAP_COUNT", alert->count);
	add_field(fields, "PROVCAP_RULE_ID", rule->id);
	add_field(fields, "PROVCAP_RULE_TITLE", rule->title);
	add_field(fields, "PROVCAP_RULE_AUTHOR", rule->author);
	add_field(fields, "PROVCAP_LEVEL", provcap_level_name(rule->level));
	for (guint i = 0; i < rule->tags->len; i++)
		add_field(fields, "PROVCAP_TAG", rule->tags->pdata[i]);
	add_number(fields, "PROVCAP_PID",
		   json_integer_value(json_object_get(process, "pid")));
	add_field(fields, "PROVCAP_EXE", text_in(process, "exe"));
	add_field(fields, "PROVCAP_USER", text_in(process, "user"));
	add_field(fields, "PROVCAP_PATH",
		  text_in(json_object_get(alert->record, "file"), "path"));
	add_field(fields, "PROVCAP_PEER", text_in(alert->party, "ip"));
	result = sd_journal_sendv((void *)fields->data, (int)fields->len);
	return result >= 0 ||
	       provcap_fail(error, "cannot write to the system journal: %s",
			    g_strerror(-result));
}
