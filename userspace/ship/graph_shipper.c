// SPDX-License-Identifier: GPL-2.0
/*
 * Keeps an index of its own beside its cursor, and posts each new stretch of that. The host's row
 * comes last, and says how far the store has the graph.
 */
#include <jansson.h>
#include <provcap/ioctl.h>

#include "fleet/habits.h"
#include "fleet/rows.h"
#include "graph_rows.h"
#include "graph_shipper.h"
#include "index/chain.h"
#include "journal/cursor.h"

#define PROGRESS_FORMAT "{sI sI sI sI sI sI}"

/* What the store has acknowledged. Its members are as the columns of the host's row. */
struct progress {
	u64 journal;
	u64 graph;
	u64 first_moment;
	u64 first_node;
	u64 moment;
	u64 shipped;
};

struct graph_shipper {
	const struct provcap_shipment *shipment;
	const char *role;
	struct provcap_index *index;
	struct progress progress;
};

static bool load_progress(const char *path, struct progress *progress,
			  GError **error)
{
	json_auto_t *json = NULL;
	json_error_t cause;

	if (!g_file_test(path, G_FILE_TEST_EXISTS))
		return true;
	json = json_load_file(path, 0, &cause);
	return (json &&
		!json_unpack_ex(json, &cause, 0, PROGRESS_FORMAT, "journal",
				&progress->journal, "graph", &progress->graph,
				"first_moment", &progress->first_moment,
				"first_node", &progress->first_node, "moment",
				&progress->moment, "shipped",
				&progress->shipped)) ||
	       provcap_fail(
		       error,
		       "%s is not a cursor for --format graph (%s): remove it to ship from the start",
		       path, cause.text);
}

static bool store_progress(const char *path, const struct progress *progress,
			   GError **error)
{
	json_auto_t *json = json_pack(
		PROGRESS_FORMAT, "journal", progress->journal, "graph",
		progress->graph, "first_moment", progress->first_moment,
		"first_node", progress->first_node, "moment", progress->moment,
		"shipped", progress->shipped);

	return provcap_cursor_write(path, json, error);
}

static bool post_host(struct graph_shipper *shipper,
		      const struct provcap_stretch_summary *summary,
		      GError **error)
{
	g_autofree char *suggested = provcap_role_of(summary->host);
	const struct progress *progress = &shipper->progress;
	g_autoptr(GString) row = g_string_new(NULL);

	provcap_row_number(row, progress->journal, sizeof(u64));
	provcap_row_number(row, progress->shipped, sizeof(u64));
	provcap_row_number(row, progress->graph, sizeof(u64));
	provcap_row_number(row, PROVCAP_FLEET_LAYOUT, sizeof(u32));
	provcap_row_text(row, summary->host);
	provcap_row_text(row, shipper->role ?: suggested);
	provcap_row_number(row, progress->first_moment, sizeof(u64));
	provcap_row_number(row, progress->first_node, sizeof(u32));
	provcap_row_number(row, progress->moment, sizeof(u64));
	provcap_row_number(row, summary->last_time, sizeof(u64));
	return provcap_post_rows(shipper->shipment->collector,
				 PROVCAP_FLEET_HOSTS, row, error);
}

static bool ship_stretch(struct graph_shipper *shipper,
			 struct provcap_stretch *stretch, GError **error)
{
	const struct provcap_stretch_summary *summary = &stretch->summary;
	const struct provcap_shipment *shipment = shipper->shipment;
	struct progress *progress = &shipper->progress;
	struct provcap_graph_posting posting = { shipment->collector,
						 shipper->index,
						 progress->graph,
						 progress->moment };

	if (!provcap_post_stretch(&posting, stretch, error))
		return false;
	if (progress->moment && summary->first_moment > progress->moment + 1)
		shipment->warn(
			NULL,
			"segments were removed before their graph was shipped, so the store's history of this host begins anew",
			false);
	if (!progress->moment || summary->first_moment > progress->moment + 1) {
		progress->first_moment = summary->first_moment;
		progress->first_node = summary->first_node;
	}
	progress->moment = summary->last_moment;
	progress->shipped = MAX(progress->shipped + 1, provcap_now());
	return post_host(shipper, summary, error) &&
	       store_progress(shipment->cursor_path, progress, error);
}

/* An index that had to begin anew has other numbers. Its graph takes the place of the old one. */
static bool catch_up(struct graph_shipper *shipper, GError **error)
{
	const struct provcap_stretch_summary *last =
		provcap_chain_last(shipper->index);
	const struct provcap_stack *stack = &shipper->index->stack;
	struct progress *progress = &shipper->progress;

	if (last && last->generation != progress->graph) {
		progress->graph = last->generation;
		progress->journal = progress->journal ?: last->generation;
		progress->moment = 0;
	}
	shipper->index->graph->redactor = shipper->shipment->redactor;
	for (guint i = 0; i < stack->stretches->len; i++) {
		struct provcap_stretch *stretch = provcap_stack_at(stack, i);

		if (stretch->summary.last_moment > progress->moment &&
		    !ship_stretch(shipper, stretch, error))
			return false;
	}
	return true;
}

static bool go_on(const char *folder, double share)
{
	return true;
}

static bool make_pass(struct graph_shipper *shipper,
		      const struct provcap_indexing *indexing, GError **error)
{
	if (shipper->index)
		return provcap_index_refresh(shipper->index, indexing, error) &&
		       catch_up(shipper, error);
	shipper->index =
		provcap_index_open(shipper->shipment->folder, indexing, error);
	return shipper->index && catch_up(shipper, error);
}

bool provcap_ship_graph(const struct provcap_shipment *shipment,
			const char *role, GError **error)
{
	g_autofree char *cache =
		g_strconcat(shipment->cursor_path, ".index", NULL);
	struct provcap_indexing indexing = {
		.home = { .cache = cache, .keeps = true }, .progress = go_on
	};
	struct graph_shipper shipper = { shipment, role, NULL, { 0 } };

	if (!load_progress(shipment->cursor_path, &shipper.progress, error) ||
	    !store_progress(shipment->cursor_path, &shipper.progress, error))
		return false;
	for (;;) {
		bool shipped = make_pass(&shipper, &indexing, error);

		indexing.verifies = !indexing.verifies &&
				    g_error_matches(*error, PROVCAP_ERROR,
						    PROVCAP_ERROR_BAD_INDEX);
		if (indexing.verifies)
			g_clear_error(error);
		else if (!shipped || shipment->once)
			break;
		else
			g_usleep(PROVCAP_HEARTBEAT_SECONDS *
				 (gulong)G_USEC_PER_SEC);
	}
	provcap_index_close(shipper.index);
	return !*error;
}
