// SPDX-License-Identifier: GPL-2.0
/* Tracks each live process, by following the records of forks, execs and exits. */
#include <glib.h>

#include "processes.h"

/* The table holds a reference to each process, and so does each of its children. */
struct provcap_processes {
	GHashTable *by_pid;
	u32 exited; /* a pid to forget at the next record */
	u8 boot_id[PROVCAP_BOOT_ID_SIZE];
};

/* Records are shared by counting references. Either may be NULL. */
static void share(struct provcap_record **holder, struct provcap_record *record)
{
	if (record)
		g_rc_box_acquire(record);
	if (*holder)
		g_rc_box_release(*holder);
	*holder = record;
}

static void clear_process(void *data)
{
	struct provcap_known_process *process = data;

	g_free(process->exe);
	share(&process->start, NULL);
	share(&process->service, NULL);
}

/* @heir is a child of @process, or the same process with a new program. */
static void hand_down(struct provcap_known_process *heir,
		      const struct provcap_known_process *process)
{
	share(&heir->service,
	      process->has_accepted ? process->start : process->service);
	heir->session = process->session;
	heir->has_accepted = heir->has_forked = false;
}

/* A process gives up its parent when it leaves the table, so this never recurses. */
static void set_parent(struct provcap_known_process *process, u32 pid,
		       struct provcap_known_process *parent)
{
	if (parent)
		g_rc_box_acquire(parent);
	if (process->parent)
		g_rc_box_release_full(process->parent, clear_process);
	process->parent = parent;
	process->parent_pid = pid;
}

static void forget(void *process)
{
	set_parent(process, 0, NULL);
	g_rc_box_release_full(process, clear_process);
}

struct provcap_processes *provcap_processes_new(void)
{
	struct provcap_processes *processes =
		g_new0(struct provcap_processes, 1);

	processes->by_pid = g_hash_table_new_full(NULL, NULL, NULL, forget);
	return processes;
}

void provcap_processes_free(struct provcap_processes *processes)
{
	g_hash_table_unref(processes->by_pid);
	g_free(processes);
}

static struct provcap_known_process *
with_pid(const struct provcap_processes *processes, u32 pid)
{
	return g_hash_table_lookup(processes->by_pid, GUINT_TO_POINTER(pid));
}

/* The process that @node belongs to, whichever program it runs, or NULL. */
static struct provcap_known_process *
find(const struct provcap_processes *processes, const struct provcap_node *node)
{
	struct provcap_known_process *process =
		with_pid(processes, node->number);

	return process && process->node.volume == node->volume ? process : NULL;
}

static struct provcap_known_process *
find_or_add(struct provcap_processes *processes,
	    const struct provcap_node *node)
{
	struct provcap_known_process *process = find(processes, node);

	if (process)
		return process;
	process = g_rc_box_new0(struct provcap_known_process);
	process->node = *node;
	g_hash_table_insert(processes->by_pid,
			    GUINT_TO_POINTER((u32)node->number), process);
	return process;
}

/* The node in the field @id, unless there is none or it has the record's own pid. */
static const struct provcap_node *
other_process(const struct provcap_record *record, u16 id)
{
	const struct provcap_field *field = provcap_record_find(record, id);
	const struct provcap_node *node = field ? provcap_field_value(field) :
						  NULL;

	return node && (u32)node->number != record->process.pid ? node : NULL;
}

/* A parent that is younger than its child is a later process with the same pid. */
static void follow_program(struct provcap_processes *processes,
			   const struct provcap_record *record,
			   const struct provcap_node *node)
{
	const struct provcap_node *named =
		other_process(record, PROVCAP_FIELD_PARENT);
	u32 parent_pid =
		provcap_record_number(record, PROVCAP_FIELD_PARENT_PID);
	struct provcap_known_process *process = find_or_add(processes, node);
	struct provcap_known_process *parent = with_pid(processes, parent_pid);

	if (record->type == PROVCAP_EVENT_PROCESS_EXEC || !process->start ||
	    process->node.generation != node->generation) {
		hand_down(process, process);
		share(&process->start, NULL);
		process->start = (g_rc_box_dup)(record->size, record);
	}
	process->node = *node;
	g_free(process->exe);
	process->exe = provcap_record_dup_text(record, PROVCAP_FIELD_PATH);
	if (named)
		set_parent(process, named->number,
			   find_or_add(processes, named));
	else if (parent_pid)
		set_parent(process, parent_pid,
			   parent && parent->node.volume <= node->volume ?
				   parent :
				   NULL);
}

static void follow_fork(struct provcap_processes *processes,
			const struct provcap_record *record,
			struct provcap_known_process *parent)
{
	const struct provcap_node *node =
		other_process(record, PROVCAP_FIELD_CHILD);
	struct provcap_known_process *child;

	if (!node)
		return;
	child = find_or_add(processes, node);
	child->node = *node;
	child->forked = record->time;
	g_free(child->exe);
	child->exe = g_strdup(parent->exe);
	share(&child->start, parent->start);
	hand_down(child, parent);
	parent->has_forked = true;
	set_parent(child, record->process.pid, parent);
}

/*
 * Update the table from @entry; call this for every record, in order. Returns the record's
 * process, or NULL if nothing is known of it. The result is valid until the next call.
 */
const struct provcap_known_process *
provcap_processes_follow(struct provcap_processes *processes,
			 const struct provcap_entry *entry)
{
	const struct provcap_record *record = entry->record;
	struct provcap_node node = provcap_process_node(&record->process);
	struct provcap_known_process *process;

	if (provcap_entry_starts_boot(entry, processes->boot_id))
		g_hash_table_remove_all(processes->by_pid);
	if (processes->exited)
		g_hash_table_remove(processes->by_pid,
				    GUINT_TO_POINTER(processes->exited));
	processes->exited = 0;

	if (record->type == PROVCAP_EVENT_PROCESS_EXEC ||
	    record->type == PROVCAP_EVENT_PROCESS_PRESENT)
		follow_program(processes, record, &node);
	process = record->type == PROVCAP_EVENT_PROCESS_FORK ?
			  find_or_add(processes, &node) :
			  find(processes, &node);
	if (!process)
		return NULL;
	/* The record of an exec is missing, and so the program is not known. */
	if (process->node.generation < node.generation) {
		process->node = node;
		g_clear_pointer(&process->exe, g_free);
		share(&process->start, NULL);
	}
	if (process->session != record->session &&
	    !(record->flags & PROVCAP_RECORD_ADDED)) {
		process->session = record->session;
		process->has_accepted = false;
		share(&process->service, NULL);
	}
	process->has_accepted |= record->type == PROVCAP_EVENT_SOCKET_ACCEPT;
	if (record->type == PROVCAP_EVENT_PROCESS_FORK)
		follow_fork(processes, record, process);
	if (record->type == PROVCAP_EVENT_PROCESS_EXIT)
		processes->exited = record->process.pid;
	return process;
}

struct provcap_known_process *
provcap_process_copy(const struct provcap_known_process *process)
{
	struct provcap_known_process *first = NULL, **link = &first;

	for (int i = 0; process && i <= PROVCAP_ANCESTORS_MAX; i++) {
		struct provcap_known_process *copy =
			g_memdup2(process, sizeof(*process));

		copy->exe = g_strdup(process->exe);
		copy->start = copy->service = NULL;
		copy->parent = NULL;
		share(&copy->start, process->start);
		share(&copy->service, process->service);
		*link = copy;
		link = &copy->parent;
		process = process->parent;
	}
	return first;
}

void provcap_process_free_copy(struct provcap_known_process *copy)
{
	while (copy) {
		struct provcap_known_process *parent = copy->parent;

		clear_process(copy);
		g_free(copy);
		copy = parent;
	}
}
