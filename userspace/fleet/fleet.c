// SPDX-License-Identifier: GPL-2.0
/* Reads the table of hosts, and makes a graph for each. */
#include "fleet.h"
#include "rows.h"
#include "schema.h"

/* A host is silent if its last record is so much older than another's. Each has a heartbeat. */
#define SILENCE (60 * NSEC_PER_SEC)

static void free_host(void *data)
{
	struct provcap_fleet_host *host = data;

	provcap_remote_store_clear(&host->store);
	g_free(host->name);
	g_free(host->role);
	g_free(host);
}

static bool add_host(struct provcap_fleet *fleet, struct provcap_unpacker *in,
		     GError **error)
{
	struct provcap_fleet_host *host = g_new0(struct provcap_fleet_host, 1);
	u64 layout;

	provcap_remote_store_init(&host->store,
				  provcap_read_number(in, sizeof(u64)),
				  &fleet->wishes);
	layout = provcap_read_number(in, sizeof(u32));
	host->name = provcap_read_text(in);
	host->role = provcap_read_text(in);
	host->first_moment = provcap_read_number(in, sizeof(u64));
	host->first_node = provcap_read_number(in, sizeof(u32));
	host->moment = provcap_read_number(in, sizeof(u64));
	host->time = provcap_read_number(in, sizeof(u64));
	/* A shipper that has lost its cursor may have sent the same graph as another journal. */
	if (provcap_fleet_host(fleet, host->store.graph)) {
		free_host(host);
		return true;
	}
	g_ptr_array_add(fleet->hosts, host);
	g_hash_table_insert(fleet->by_graph, &host->store.graph, host);
	fleet->latest = MAX(fleet->latest, MIN(host->time, provcap_now()));
	if (in->failed)
		return provcap_fail(error, "the store's answer is cut short");
	return layout == PROVCAP_FLEET_LAYOUT ||
	       provcap_fail(
		       error,
		       "%s has shipped its graph in layout %llu, and this program reads layout %u: use one release of provcap for both",
		       host->name, layout, PROVCAP_FLEET_LAYOUT);
}

bool provcap_fleet_open(struct provcap_fleet *fleet,
			struct provcap_collector *server, GError **error)
{
	g_autoptr(GString) answer = provcap_collector_ask(
		server,
		"SELECT graph, layout, host, role, first_moment, first_node, moment, time"
		" FROM provcap_hosts FINAL ORDER BY host, shipped DESC FORMAT RowBinary",
		NULL, NULL, error);

	*fleet = (struct provcap_fleet){
		.server = server,
		.hosts = g_ptr_array_new_with_free_func(free_host),
		.by_graph = g_hash_table_new(g_int64_hash, g_int64_equal),
	};
	provcap_wishes_init(&fleet->wishes);
	if (!answer)
		return false;
	for (struct provcap_unpacker in = provcap_rows_of(answer);
	     in.at < in.end;) {
		if (!add_host(fleet, &in, error))
			return false;
	}
	return fleet->hosts->len ||
	       provcap_fail(
		       error,
		       "the store has no hosts: run 'provcap-ship DIR --format graph --url URL' on each");
}

void provcap_fleet_close(struct provcap_fleet *fleet)
{
	g_hash_table_unref(fleet->by_graph);
	g_ptr_array_unref(fleet->hosts);
	provcap_wishes_clear(&fleet->wishes);
}

struct provcap_fleet_host *provcap_fleet_host(const struct provcap_fleet *fleet,
					      u64 graph)
{
	return g_hash_table_lookup(fleet->by_graph, &graph);
}

bool provcap_fleet_is_silent(const struct provcap_fleet *fleet,
			     const struct provcap_fleet_host *host)
{
	return host->time + SILENCE < fleet->latest;
}

GPtrArray *provcap_fleet_graphs(const struct provcap_fleet *fleet)
{
	GPtrArray *graphs = g_ptr_array_new_with_free_func(
		(GDestroyNotify)provcap_graph_free);

	for (guint i = 0; i < fleet->hosts->len; i++) {
		struct provcap_fleet_host *host = fleet->hosts->pdata[i];
		struct provcap_graph *graph =
			provcap_graph_new(&host->store.store);

		g_strlcpy(graph->host, host->name, sizeof(graph->host));
		graph->position = fleet->hosts->len > 1 ? (int)i + 1 : 0;
		graph->first_moment = host->first_moment;
		graph->first_node = host->first_node;
		graph->moment = host->moment;
		graph->time = host->time;
		/* The rows of a stretch arrive before the row that tells of them. */
		graph->node_count = G_MAXUINT;
		if (provcap_fleet_is_silent(fleet, host))
			graph->silent_until = fleet->latest;
		g_ptr_array_add(graphs, graph);
	}
	return graphs;
}
