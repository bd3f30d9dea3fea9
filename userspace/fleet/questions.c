// SPDX-License-Identifier: GPL-2.0
/* Has the query and the columns of each question. */
#include "common/text.h"
#include "export/table.h"
#include "questions.h"
#include "records/escape.h"
#include "rows.h"

#define HOSTS \
	"(SELECT DISTINCT graph, host, role FROM provcap_hosts FINAL) AS hosts"

static const char rare_query[] =
	"SELECT any(host) AS only, role, program, action, object, max(time) AS last FROM"
	" (SELECT graph, program, action, object, time FROM provcap_habits) AS habits"
	" ALL INNER JOIN " HOSTS " USING (graph)"
	" GROUP BY role, program, action, object HAVING uniqExact(host) = 1"
	" ORDER BY only, last, program, object FORMAT RowBinary";

struct listing {
	struct provcap_fleet_output *output;
	char **keys;
	struct provcap_table_printer *table;
};

/* @keys are those of JSON, and in capitals the headings. */
static struct listing begin(struct provcap_fleet_output *output,
			    const char *keys)
{
	g_autofree char *headings = g_ascii_strup(keys, -1);

	return (struct listing){ output, g_strsplit(keys, " ", -1),
				 provcap_table_new(headings) };
}

static void add(struct listing *listing, const char *const *cells)
{
	json_t *json;

	listing->output->rows++;
	if (!listing->output->as_json) {
		provcap_table_add(listing->table, listing->output->out, cells);
		return;
	}
	json = json_object();
	for (int i = 0; listing->keys[i]; i++)
		provcap_json_set_text(json, listing->keys[i], cells[i]);
	provcap_json_print(listing->output->out, json);
}

static void finish(struct listing *listing)
{
	provcap_table_finish(listing->table);
	g_strfreev(listing->keys);
}

static const char *to_the_second(char *text, u64 time)
{
	provcap_text_time(text, time);
	memcpy(strchr(text, '.'), "Z", sizeof("Z"));
	return text;
}

void provcap_fleet_print_hosts(const struct provcap_fleet *fleet,
			       struct provcap_fleet_output *output)
{
	struct listing listing = begin(output, "host role until state");
	char time[PROVCAP_TIME_MAX];

	for (guint i = 0; i < fleet->hosts->len; i++) {
		const struct provcap_fleet_host *host = fleet->hosts->pdata[i];

		add(&listing,
		    (const char *[]){ host->name, host->role,
				      to_the_second(time, host->time),
				      provcap_fleet_is_silent(fleet, host) ?
					      "silent" :
					      "current" });
	}
	finish(&listing);
}

bool provcap_fleet_print_runners(const struct provcap_fleet *fleet,
				 const char *hash,
				 struct provcap_fleet_output *output,
				 GError **error)
{
	g_autoptr(GString) wanted = g_string_new(NULL), answer = NULL;
	struct listing listing;

	provcap_row_text(wanted, hash);
	answer = provcap_collector_ask(
		fleet->server,
		"SELECT DISTINCT host, path, id FROM"
		" (SELECT graph, path, id FROM provcap_programs WHERE sha256 IN wanted) AS found"
		" ALL INNER JOIN " HOSTS
		" USING (graph) ORDER BY host, path FORMAT RowBinary",
		"sha256 String", wanted, error);
	if (!answer)
		return false;
	listing = begin(output, "host path id");
	for (struct provcap_unpacker in = provcap_rows_of(answer);
	     in.at < in.end;) {
		g_autofree char *host = provcap_read_text(&in);
		g_autofree char *path = provcap_read_text(&in);
		g_autofree char *id = provcap_read_text(&in);

		add(&listing, (const char *[]){ host, path, id });
	}
	finish(&listing);
	return true;
}

/* Returns a new table of how many hosts each role has. */
static GHashTable *count_roles(const struct provcap_fleet *fleet)
{
	GHashTable *counts = g_hash_table_new(g_str_hash, g_str_equal);

	for (guint i = 0; i < fleet->hosts->len; i++) {
		struct provcap_fleet_host *host = fleet->hosts->pdata[i];
		guint count = GPOINTER_TO_UINT(
			g_hash_table_lookup(counts, host->role));

		g_hash_table_insert(counts, host->role,
				    GUINT_TO_POINTER(count + 1));
	}
	return counts;
}

bool provcap_fleet_print_rare(const struct provcap_fleet *fleet,
			      struct provcap_fleet_output *output,
			      GError **error)
{
	g_autoptr(GString) answer = provcap_collector_ask(
		fleet->server, rare_query, NULL, NULL, error);
	g_autoptr(GHashTable) counts = count_roles(fleet);
	char time[PROVCAP_TIME_MAX];
	struct listing listing;

	if (!answer)
		return false;
	listing = begin(output, "host role time program action object");
	for (struct provcap_unpacker in = provcap_rows_of(answer);
	     in.at < in.end;) {
		g_autofree char *host = provcap_read_text(&in);
		g_autofree char *role = provcap_read_text(&in);
		g_autofree char *program = provcap_read_text(&in);
		g_autofree char *action = provcap_read_text(&in);
		g_autofree char *object = provcap_read_text(&in);

		to_the_second(time, provcap_read_number(&in, sizeof(u64)));
		if (GPOINTER_TO_UINT(g_hash_table_lookup(counts, role)) >=
		    PROVCAP_ROLE_MIN)
			add(&listing,
			    (const char *[]){ host, role, time, program, action,
					      object });
	}
	finish(&listing);
	return true;
}
