// SPDX-License-Identifier: GPL-2.0
/* Finds the role of a process, and the units of a shell, a launcher or a relay. */
#include "requests.h"
#include "units.h"

/* A server has accepted this often, or has been spoken to first on this many IP channels. */
#define SERVER_ACCEPTS 2
#define SERVER_CHANNELS 3
/* With one connection, it is a server if it has answered this many inputs. */
#define SERVER_TURNS 4
#define RELAY_TURNS 8
#define RELAY_FORKS_MAX 4
/* A launcher has forked this often, or at times that are this far apart. */
#define LAUNCHER_FORKS 16
#define LAUNCHER_SPAN (30 * NSEC_PER_SEC)

struct habits {
	guint accepts, forks, turns, unasked_channels;
	u64 first_fork, last_fork;
	bool reads_keyboard, reads_screen, forks_for_keyboard;
};

static bool is_fork(const struct provcap_act *act)
{
	return !act->inward && act->edge.type == PROVCAP_EVENT_PROCESS_FORK &&
	       !act->edge.lasting;
}

static bool is_stream_input(const struct provcap_act *act)
{
	return act->inward && provcap_is_stream(act->other);
}

static void find_own_pipes(struct provcap_timeline *timeline)
{
	g_autoptr(GHashTable) written = g_hash_table_new(NULL, NULL);

	timeline->own_pipes = g_hash_table_new(NULL, NULL);
	for (int inward = 0; inward < 2; inward++) {
		for (guint i = 0; i < timeline->acts->len; i++) {
			const struct provcap_act *act =
				provcap_act_at(timeline, i);

			if (!inward &&
			    act->edge.type == PROVCAP_EVENT_PIPE_WRITE)
				g_hash_table_add(written, act->other);
			else if (inward && act->inward &&
				 g_hash_table_contains(written, act->other))
				g_hash_table_add(timeline->own_pipes,
						 act->other);
		}
	}
}

/*
 * A burst of reads has got data even if no write is recorded beside it, since the flow cache may
 * have skipped the writes. Only in a server is that doubted, so as not to blame an idle client.
 */
static void find_waits(struct provcap_timeline *timeline)
{
	g_autoptr(GHashTable) latest = g_hash_table_new(NULL, NULL);

	for (guint i = 0; i < timeline->acts->len; i++) {
		struct provcap_act *act = provcap_act_at(timeline, i);
		void *thread = GUINT_TO_POINTER(act->edge.actor.thread);
		struct provcap_act *before =
			g_hash_table_lookup(latest, thread);

		if (provcap_is_burst(&act->edge)) {
			act->waits = act->inward &&
				     timeline->role == PROVCAP_SERVER;
			continue;
		}
		/*
		 * The read that would show it may be among those that a burst leaves out. But then
		 * the last of those is recorded before the thread does anything else.
		 */
		act->waits = act->inward && act->begins_burst;
		if (before && !is_stream_input(act))
			before->waits = false;
		else if (before && before->inward &&
			 act->other == before->other)
			before->waits = true;
		g_hash_table_insert(latest, thread, act);
	}
}

static struct habits observe(const struct provcap_timeline *timeline)
{
	g_autoptr(GHashTable) channels = g_hash_table_new(NULL, NULL);
	struct habits habits = { 0 };
	bool has_input = false;

	for (guint i = 0; i < timeline->acts->len; i++) {
		const struct provcap_act *act = provcap_act_at(timeline, i);

		if (provcap_is_burst(&act->edge))
			continue;
		habits.accepts += act->edge.type == PROVCAP_EVENT_SOCKET_ACCEPT;
		if (act->other->traits & PROVCAP_OVER_IP &&
		    g_hash_table_add(channels, act->other))
			habits.unasked_channels += act->inward;
		if (is_stream_input(act)) {
			has_input = true;
			habits.reads_keyboard |=
				provcap_is_keyboard(act->other);
			habits.reads_screen |= provcap_is_screen(act->other);
		} else if (!act->inward) {
			habits.turns += has_input;
			has_input = false;
		}
		if (!is_fork(act))
			continue;
		habits.first_fork = habits.forks++ ? habits.first_fork :
						     act->edge.time;
		habits.last_fork = act->edge.time;
		habits.forks_for_keyboard |= habits.reads_keyboard;
	}
	return habits;
}

/* A daemon that was already running has forked for longer than the journal shows. */
static enum provcap_role role_of(const struct provcap_timeline *timeline,
				 const struct habits *habits)
{
	if (timeline->has_many_clients ||
	    (habits->accepts && habits->turns >= SERVER_TURNS))
		return PROVCAP_SERVER;
	if (habits->forks_for_keyboard && !habits->reads_screen)
		return PROVCAP_SHELL;
	if (habits->forks >= LAUNCHER_FORKS ||
	    habits->last_fork - habits->first_fork >= LAUNCHER_SPAN ||
	    (habits->forks > 1 && !timeline->node->born))
		return habits->reads_screen ? PROVCAP_RELAY : PROVCAP_LAUNCHER;
	if (habits->turns >= RELAY_TURNS && habits->forks <= RELAY_FORKS_MAX)
		return PROVCAP_RELAY;
	return PROVCAP_PLAIN;
}

/* Whether @act begins a unit, if the one before has had an output that counts. */
static bool can_begin_unit(enum provcap_role role,
			   const struct provcap_act *act)
{
	if (role == PROVCAP_SHELL)
		return act->inward && provcap_is_keyboard(act->other);
	return role == PROVCAP_RELAY ? is_stream_input(act) : act->inward;
}

/* A pipeline is several forks for one input, so an input and not a fork begins each unit. */
static void divide_in_turns(struct provcap_timeline *timeline)
{
	const struct provcap_act *last = NULL, *last_but_screen = NULL;
	enum provcap_role role = timeline->role;
	bool finished = role != PROVCAP_LAUNCHER;
	u64 unit = PROVCAP_FIRST_UNIT;
	u64 writes_until =
		0; /* up to this moment, outputs may have no record */

	for (guint i = 0; i < timeline->acts->len; i++) {
		struct provcap_act *act = provcap_act_at(timeline, i);

		if (provcap_is_burst(&act->edge)) {
			act->unit = unit;
			act->last_input = act->inward ? NULL : last;
			if (!act->inward && role != PROVCAP_LAUNCHER)
				writes_until = MAX(writes_until, act->edge.end);
			continue;
		}
		finished |= writes_until > unit;
		if (finished && can_begin_unit(role, act)) {
			unit = act->edge.begin;
			finished = false;
		}
		act->unit = unit;
		if (is_stream_input(act) &&
		    !g_hash_table_contains(timeline->own_pipes, act->other)) {
			last = act;
			last_but_screen = provcap_is_screen(act->other) ?
						  last_but_screen :
						  act;
		} else if (!act->inward) {
			act->last_input = provcap_is_keyboard(act->other) ?
						  last_but_screen :
						  last;
			finished |= role != PROVCAP_LAUNCHER || is_fork(act);
		}
	}
}

void provcap_units_divide(struct provcap_timeline *timeline)
{
	struct habits habits = observe(timeline);

	find_own_pipes(timeline);
	timeline->has_many_clients = habits.accepts >= SERVER_ACCEPTS ||
				     habits.unasked_channels >= SERVER_CHANNELS;
	timeline->role = role_of(timeline, &habits);
	find_waits(timeline);
	if (timeline->role == PROVCAP_SERVER)
		provcap_requests_divide(timeline);
	else if (timeline->role != PROVCAP_PLAIN)
		divide_in_turns(timeline);
}
