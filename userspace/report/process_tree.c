// SPDX-License-Identifier: GPL-2.0
/* Builds the tree of processes from the records of forks, execs and running processes. */
#include "export/summary.h"
#include "process_tree.h"

static void free_run(void *data)
{
	struct provcap_run *run = data;

	g_free(run->user);
	g_free(run->users);
	g_free(run->login);
	g_free(run->exe);
	g_free(run->command);
	g_free(run->container);
	g_free(run);
}

static void free_process(void *data)
{
	struct provcap_tree_process *process = data;

	g_ptr_array_unref(process->runs);
	g_free(process);
}

void provcap_process_tree_init(struct provcap_process_tree *tree)
{
	*tree = (struct provcap_process_tree){
		.all = g_ptr_array_new_with_free_func(free_process),
		.by_pid = g_hash_table_new(NULL, NULL),
	};
}

void provcap_process_tree_clear(struct provcap_process_tree *tree)
{
	g_ptr_array_unref(tree->all);
	g_hash_table_unref(tree->by_pid);
}

static struct provcap_run *last_run(const struct provcap_tree_process *process)
{
	return process->runs->pdata[process->runs->len - 1];
}

static struct provcap_run *add_run(struct provcap_tree_process *process,
				   const struct provcap_node *node,
				   const struct provcap_entry *entry)
{
	struct provcap_run *run = g_new0(struct provcap_run, 1);

	provcap_node_id(run->id, node, entry->origin);
	run->time = entry->record->time;
	g_ptr_array_add(process->runs, run);
	return run;
}

/* A new process gets one run, of which only the id and the time are known. */
static struct provcap_tree_process *
find_or_add(struct provcap_process_tree *tree, const struct provcap_node *node,
	    const struct provcap_entry *entry)
{
	void *pid = GUINT_TO_POINTER((u32)node->number);
	struct provcap_tree_process *process =
		g_hash_table_lookup(tree->by_pid, pid);

	if (process && process->start_time == node->volume)
		return process;
	process = g_new0(struct provcap_tree_process, 1);
	process->pid = node->number;
	process->start_time = node->volume;
	process->runs = g_ptr_array_new_with_free_func(free_run);
	add_run(process, node, entry);
	g_ptr_array_add(tree->all, process);
	g_hash_table_insert(tree->by_pid, pid, process);
	return process;
}

/* A forged journal could make a process its own ancestor. One without children is nobody's. */
static void adopt(struct provcap_tree_process *parent,
		  struct provcap_tree_process *child)
{
	const struct provcap_tree_process *ancestor = parent;

	while (child->first_child && ancestor && ancestor != child)
		ancestor = ancestor->parent;
	if (child->parent || ancestor == child)
		return;
	child->parent = parent;
	*(parent->last_child ? &parent->last_child->next_sibling :
			       &parent->first_child) = child;
	parent->last_child = child;
}

static void set_person(struct provcap_run *run,
		       const struct provcap_described *described)
{
	const struct provcap_record *record = described->entry.record;
	char *const *container =
		described->container ? described->container->details : NULL;

	g_free(run->user);
	g_free(run->users);
	g_free(run->login);
	g_free(run->container);
	run->uid = record->process.uid;
	run->euid = record->process.euid;
	run->session = record->session;
	run->user = provcap_record_dup_text(record, PROVCAP_FIELD_USER);
	run->users = provcap_summary_user(record);
	run->login = provcap_summary_login(record);
	run->container =
		container ? g_strdup(container[PROVCAP_CONTAINER_NAME] ?:
					     container[PROVCAP_CONTAINER_ID]) :
			    NULL;
}

/* A fork that is followed by an exec is shown as that exec alone. */
static void follow_program(struct provcap_tree_process *process,
			   const struct provcap_node *node,
			   const struct provcap_described *described)
{
	const struct provcap_record *record = described->entry.record;
	struct provcap_run *run = last_run(process);

	if (record->type == PROVCAP_EVENT_PROCESS_PRESENT && run->exe)
		return;
	if (!run->exe || run->began_with == PROVCAP_EVENT_PROCESS_FORK)
		g_ptr_array_remove_index(process->runs, process->runs->len - 1);
	run = add_run(process, node, &described->entry);
	run->began_with = record->type;
	run->exe = g_strdup(described->exe);
	run->command = provcap_record_join(record, PROVCAP_FIELD_ARGV);
	set_person(run, described);
}

static void follow_fork(struct provcap_tree_process *parent,
			struct provcap_tree_process *child,
			const struct provcap_described *described)
{
	struct provcap_run *run = last_run(child);

	adopt(parent, child);
	if (run->began_with)
		return;
	run->began_with = PROVCAP_EVENT_PROCESS_FORK;
	run->exe = g_strdup(last_run(parent)->exe);
	run->command = g_strdup(last_run(parent)->command);
	set_person(run, described);
}

struct provcap_tree_process *
provcap_process_tree_follow(struct provcap_process_tree *tree,
			    const struct provcap_described *described)
{
	const struct provcap_entry *entry = &described->entry;
	const struct provcap_record *record = entry->record;
	const struct provcap_field *parent =
		provcap_record_find(record, PROVCAP_FIELD_PARENT_PROCESS);
	const struct provcap_field *child =
		provcap_record_find(record, PROVCAP_FIELD_CHILD);
	struct provcap_node node = provcap_process_node(&record->process);
	struct provcap_tree_process *process;

	if (provcap_entry_starts_boot(entry, tree->boot_id))
		g_hash_table_remove_all(tree->by_pid);
	if (!record->process.pid)
		return NULL;
	process = find_or_add(tree, &node, entry);
	if (parent && !process->parent)
		adopt(find_or_add(tree, provcap_field_value(parent), entry),
		      process);

	if (record->type == PROVCAP_EVENT_PROCESS_EXEC ||
	    record->type == PROVCAP_EVENT_PROCESS_PRESENT)
		follow_program(process, &node, described);
	/* A process that runs no program of its own may change its user, as sshd's children do. */
	else if (!last_run(process)->users ||
		 record->type == PROVCAP_EVENT_SESSION_START ||
		 (last_run(process)->began_with == PROVCAP_EVENT_PROCESS_FORK &&
		  last_run(process)->uid != record->process.uid))
		set_person(last_run(process), described);
	if (child)
		follow_fork(process,
			    find_or_add(tree, provcap_field_value(child),
					entry),
			    described);
	if (record->type == PROVCAP_EVENT_PROCESS_EXIT)
		process->end_time = record->time;
	return process;
}
