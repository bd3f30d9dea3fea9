// SPDX-License-Identifier: GPL-2.0
/* Names the programs, files and peers on a path, and leaves out the channels between them. */
#include "chains.h"
#include "render/narration.h"
#include "render/words.h"

#define CHAINS_MAX 4
#define NAMES_MAX 12
#define NAME_WIDTH 80
#define DAY (86400 * NSEC_PER_SEC)

static void append_peer(GString *name, const struct provcap_party *party)
{
	const char *const *details = party->details;
	bool brackets = strchr(details[PROVCAP_PARTY_IP], ':');

	if (details[PROVCAP_PARTY_PORT])
		g_string_printf(name, brackets ? "[%s]:%s" : "%s:%s",
				details[PROVCAP_PARTY_IP],
				details[PROVCAP_PARTY_PORT]);
	else
		g_string_assign(name, details[PROVCAP_PARTY_IP]);
	if (!details[PROVCAP_PARTY_HOSTNAME])
		return;
	g_string_append(name, " (");
	provcap_append_name(name, details[PROVCAP_PARTY_HOSTNAME], NAME_WIDTH);
	g_string_append_c(name, ')');
}

/* The name stays empty for a channel within the host. */
static void append_step(GString *name, const struct provcap_step *step)
{
	const struct provcap_graph_node *node = step->node;

	if (node->kind == PROVCAP_NODE_PROCESS) {
		provcap_append_name(name, basename(node->name), NAME_WIDTH);
		provcap_append_location(name, node);
	} else if (!provcap_is_stream(node)) {
		provcap_append_name(name, node->name, NAME_WIDTH);
		provcap_append_location(name, node);
	} else if (!step->parent && node->traits & PROVCAP_OVER_IP &&
		   node->addresses[1]) {
		g_string_assign(name,
				node->addresses[!!(node->traits &
						   PROVCAP_FIRST_IS_OURS)]);
	}
}

/* @party is NULL, or the one at @end. */
static char *chain_to(const struct provcap_step *end,
		      const struct provcap_party *party, bool backward,
		      u64 alert_time)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
	g_autofree char *joined = NULL, *when = NULL, *last = NULL;
	u64 time = end->via.time;

	for (const struct provcap_step *step = end; step; step = step->parent) {
		g_autoptr(GString) name = g_string_new(NULL);

		if (step == end && party && party->details[PROVCAP_PARTY_IP])
			append_peer(name, party);
		else
			append_step(name, step);
		if (!backward && step->parent)
			time = step->via.time;
		if (!name->len || !g_strcmp0(name->str, last))
			continue;
		g_free(last);
		last = g_strdup(name->str);
		g_ptr_array_insert(names, backward ? -1 : 0, g_strdup(last));
	}
	if (names->len > NAMES_MAX) {
		g_ptr_array_remove_range(names, NAMES_MAX / 2,
					 names->len - NAMES_MAX + 1);
		g_ptr_array_insert(names, NAMES_MAX / 2, g_strdup("..."));
	}
	g_ptr_array_add(names, NULL);
	joined = g_strjoinv(" → ", (char **)names->pdata);
	time = time ?: alert_time;
	when = provcap_story_time(time, time / DAY != alert_time / DAY);
	return g_strconcat(when, " ", joined, NULL);
}

static const struct provcap_step *deepest_step(const GPtrArray *steps)
{
	const struct provcap_step *deepest = steps->pdata[0];
	guint most = 0;

	for (guint i = 0; i < steps->len; i++) {
		const struct provcap_step *step = steps->pdata[i];
		guint depth = 0;

		while ((step = step->parent))
			depth++;
		if (depth > most) {
			most = depth;
			deepest = steps->pdata[i];
		}
	}
	return deepest;
}

static bool is_on_path(const struct provcap_step *step,
		       const struct provcap_step *end)
{
	while (end && end != step)
		end = end->parent;
	return end;
}

/* A container that is on the way to a peer is shown in that peer's chain. */
static bool is_worth_a_line(const struct provcap_parties *parties,
			    const struct provcap_party *party)
{
	for (guint i = 0; i < parties->count; i++) {
		if (&parties->at[i] != party &&
		    !party->details[PROVCAP_PARTY_IP] &&
		    is_on_path(party->step, parties->at[i].step))
			return false;
	}
	return true;
}

void provcap_chains_add(GPtrArray *chains,
			const struct provcap_telling *telling,
			const struct provcap_party *first, u64 alert_time)
{
	const struct provcap_parties *parties = telling->parties;
	const struct provcap_trace *trace = telling->story->trace;
	bool backward = trace->query.backward;
	guint left_out = 0;

	if (!parties->count && !chains->len)
		g_ptr_array_add(chains, chain_to(deepest_step(trace->steps),
						 NULL, backward, alert_time));
	for (guint i = 0; i < parties->count; i++) {
		const struct provcap_party *party = &parties->at[i];

		if (!is_worth_a_line(parties, party) ||
		    (!backward && party != first))
			continue;
		if (chains->len >= CHAINS_MAX && party != first)
			left_out++;
		else
			g_ptr_array_add(chains, chain_to(party->step, party,
							 backward, alert_time));
	}
	if (left_out)
		g_ptr_array_add(chains,
				g_strdup_printf("and %u more", left_out));
}
