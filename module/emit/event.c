// SPDX-License-Identifier: GPL-2.0
/*
 * Builds an event, applies the policy to it, and writes it to the ring as a
 * record.
 */
#include <linux/cgroup.h>
#include <linux/cred.h>
#include <linux/nsproxy.h>
#include <linux/pid_namespace.h>
#include <linux/slab.h>
#include <linux/user_namespace.h>
#include <net/net_namespace.h>

#include "compat/compat.h"
#include "compat/real_time.h"
#include "event.h"
#include "object/identity.h"
#include "object/mounts.h"
#include "output.h"
#include "recent_path.h"

/*
 * The size of each CPU's scratch buffer. It is small enough that a record also
 * has room for its header and for the values that are stored elsewhere.
 */
#define SCRATCH_SIZE (PROVCAP_RECORD_MAX - PROVCAP_PATH_ROOM - 1024)

static DEFINE_PER_CPU(char *, scratch);

const struct provcap_process provcap_sensor = { .comm = "provcap" };
void (*provcap_event_interrupts)(struct task_struct *task,
				 u16 type) __read_mostly;

#define CLASS_ROW(number, id, name, class, ...) \
	[number] = PROVCAP_CLASS_##class,
static const u8 classes[] = { PROVCAP_EVENTS(CLASS_ROW) };

static void describe_namespaces(struct provcap_process *process,
				const struct nsproxy *namespaces)
{
	if (!namespaces)
		return;
	process->mnt_ns = compat_mnt_ns_common(namespaces->mnt_ns)->inum;
	process->net_ns = namespaces->net_ns->ns.inum;
}

/*
 * Fill in @process. @task is the current task, or the caller keeps it alive by
 * RCU or a reference.
 */
void provcap_process_describe(struct provcap_process *process,
			      struct task_struct *task)
{
	const struct pid_namespace *pid_ns;
	const struct cred *cred;

	rcu_read_lock();
	/*
	 * Use the real credentials. current_cred() gives those of the mounter
	 * while overlayfs has overridden them.
	 */
	cred = __task_cred(task);
	pid_ns = task_active_pid_ns(task);
	*process = (struct provcap_process){
		.start_time = task->group_leader->start_boottime,
		.exec_count = task->self_exec_id,
		.cgroup = cgroup_id(task_dfl_cgroup(task)),
		.pid = task->tgid,
		.tid = task->pid,
		.uid = __kuid_val(cred->uid),
		.euid = __kuid_val(cred->euid),
		.pid_ns = pid_ns ? pid_ns->ns.inum : 0,
		.user_ns = cred->user_ns->ns.inum,
	};
	rcu_read_unlock();
	memcpy(process->comm, task->comm, sizeof(process->comm));

	/* Another task's namespaces are stable only under its task_lock(). */
	if (task == current) {
		describe_namespaces(process, task->nsproxy);
	} else if (compat_hook_trylock(&task->alloc_lock)) {
		describe_namespaces(process, task->nsproxy);
		spin_unlock(&task->alloc_lock);
	}
}

static void check_actor(struct provcap_event *event, struct cgroup *cgroup)
{
	provcap_verdict_check_actor(&event->verdict, &event->header.process,
				    cgroup);
	/*
	 * An event that is already hidden gets no scratch space, which saves
	 * building its paths.
	 */
	event->scratch_left =
		in_task() && !event->verdict.hidden ? SCRATCH_SIZE : 0;
}

/* The caller has filled in the process in the header. */
static __always_inline void begin(struct provcap_event *event, u16 type,
				  struct task_struct *task)
{
	event->header.size = sizeof(event->header);
	event->header.header_size = sizeof(event->header);
	event->header.type = type;
	event->header.flags = 0;
	event->header.session = 0;
	event->task = task;
	event->is_hot = false;
	event->count = 0;
	event->scratch = __this_cpu_read(scratch);
	event->scratch_left = in_task() ? SCRATCH_SIZE : 0;

	event->verdict.filter = rcu_dereference_sched(provcap_hiding_filter);
	if (unlikely(event->verdict.filter)) {
		event->verdict.type = type;
		check_actor(event, task ? task_dfl_cgroup(task) : NULL);
	}
}

void provcap_event_begin_as(struct provcap_event *event, u16 type,
			    const struct provcap_process *process)
{
	event->header.process = *process;
	begin(event, type, NULL);
}

/* An event that was begun for a task has its login already. */
void provcap_event_add_login(struct provcap_event *event,
			     struct provcap_login login)
{
	if (!login.session)
		return;
	event->header.session = login.session;
	event->header.size += provcap_field_span(sizeof(event->login_uid));
	event->login_uid = login.uid;
}

void provcap_event_begin_for(struct provcap_event *event, u16 type,
			     struct task_struct *task)
{
	provcap_process_describe(&event->header.process, task);
	begin(event, type, task);
	provcap_event_add_login(event, provcap_task_login(task));
}

void provcap_event_concerns(struct provcap_event *event, struct cgroup *cgroup)
{
	if (event->verdict.filter && event->verdict.hidden)
		check_actor(event, cgroup);
}

bool provcap_event_passes_filter(struct provcap_event *event, struct file *file)
{
	struct provcap_verdict *verdict = &event->verdict;
	struct provcap_text text;
	const struct path *path;
	u64 key;

	path = file ? file_user_path(file) : NULL;
	key = path ? provcap_verdict_file_key(verdict, path) : 0;
	if (key && !provcap_verdict_cache_lookup(verdict, key)) {
		text = provcap_path_print(
			path, event->scratch_left ? event->scratch : NULL);
		provcap_verdict_check_path(verdict, path, &text);
		provcap_verdict_cache_store(verdict, key);
	}
	return provcap_verdict_keeps(verdict);
}

/*
 * Allocate @size bytes of scratch space, which last until the event is
 * submitted. Returns NULL if there is not enough.
 */
void *provcap_event_scratch(struct provcap_event *event, size_t size)
{
	void *space = event->scratch;

	size = ALIGN(size, PROVCAP_ALIGN);
	if (size > event->scratch_left)
		return NULL;
	event->scratch += size;
	event->scratch_left -= size;
	return space;
}

/* The field for the host's path of the file whose path is the field @id. */
static u16 host_field_of(u16 id)
{
	switch (id) {
	case PROVCAP_FIELD_OLD_PATH:
		return PROVCAP_FIELD_OLD_HOST_PATH;
	case PROVCAP_FIELD_SCRIPT_PATH:
		return PROVCAP_FIELD_SCRIPT_HOST_PATH;
	case PROVCAP_FIELD_LOADER_PATH:
		return PROVCAP_FIELD_LOADER_HOST_PATH;
	default:
		return PROVCAP_FIELD_HOST_PATH;
	}
}

/* How much of the free scratch space a path may be printed into. */
static size_t path_room(const struct provcap_event *event)
{
	return round_down(min_t(size_t, event->scratch_left, PATH_MAX),
			  PROVCAP_ALIGN);
}

/*
 * Allocate the bytes of @text, which has been printed into free scratch space. It is moved
 * to the front, so that it takes no more of that than it needs.
 */
static __always_inline struct provcap_text keep(struct provcap_event *event,
						struct provcap_text text)
{
	if (text.size)
		text.bytes = memmove(provcap_event_scratch(event, text.size),
				     text.bytes, text.size);
	return text;
}

void provcap_event_add_plain_path(struct provcap_event *event, u16 id,
				  const struct path *path)
{
	char *buffer = event->scratch_left >= PROVCAP_PATH_ROOM ?
			       event->scratch :
			       NULL;

	provcap_event_add_text(event, id,
			       keep(event, provcap_path_print(path, buffer)));
}

/*
 * Add a copy of @string. A string that may be long must be copied, because the size of
 * the scratch space is what keeps a record within PROVCAP_RECORD_MAX.
 */
void provcap_event_add_copy(struct provcap_event *event, u16 id,
			    const char *string)
{
	size_t length = strlen(string);
	size_t size =
		min(length, round_down(event->scratch_left, PROVCAP_ALIGN));

	provcap_event_add(
		event, id, size < length ? PROVCAP_VALUE_TRUNCATED : 0,
		memcpy(provcap_event_scratch(event, size), string, size), size);
}

/* Add the path @text and, unless it is empty, the path @host that the host has for it. */
void provcap_event_add_both_paths(struct provcap_event *event, u16 id,
				  struct provcap_text text,
				  struct provcap_text host)
{
	provcap_event_add_text(event, id, text);
	if (unlikely(host.size))
		provcap_event_add_text(event, host_field_of(id), host);
}

/*
 * Add the location of @dentry, or of @name in that directory, if its filesystem keeps no
 * lasting identity for it.
 */
void provcap_event_add_location(struct provcap_event *event, u16 id,
				struct dentry *dentry, const char *name)
{
	struct provcap_text text;

	if (likely(!provcap_is_unstable(dentry->d_sb)))
		return;
	text = keep(event, provcap_location_print(dentry, name, event->scratch,
						  path_room(event)));
	if (text.size)
		provcap_event_add_text(event, id, text);
}

/* @text is the path of @path or, unless @name is NULL, of that name in the directory. */
static void add_names(struct provcap_event *event, u16 id,
		      const struct path *path, const char *name,
		      struct provcap_text text)
{
	struct provcap_text host;

	if (unlikely(event->verdict.filter))
		provcap_verdict_check_path(&event->verdict, path, &text);
	host = provcap_path_find_on_host(path, name, &text, event->scratch,
					 path_room(event));
	provcap_event_add_both_paths(event, id, text, keep(event, host));
	if (id == PROVCAP_FIELD_PATH)
		provcap_event_add_location(event, PROVCAP_FIELD_LOCATION,
					   path->dentry, name);
	else if (id == PROVCAP_FIELD_OLD_PATH)
		provcap_event_add_location(event, PROVCAP_FIELD_OLD_LOCATION,
					   path->dentry, name);
}

/* Add the path of @path, which is already printed as @text. */
void provcap_event_add_printed_path(struct provcap_event *event, u16 id,
				    const struct path *path,
				    struct provcap_text text)
{
	add_names(event, id, path, NULL, text);
}

void provcap_event_add_path(struct provcap_event *event, u16 id,
			    const struct path *path)
{
	char *buffer = provcap_event_scratch(event, PROVCAP_PATH_ROOM);

	provcap_event_add_printed_path(event, id, path,
				       provcap_path_print(path, buffer));
}

/* A policy's rules for paths look at each one as it is printed. */
void provcap_event_add_open_path(struct provcap_event *event,
				 const struct path *path,
				 const struct file *file)
{
	bool writes = file->f_mode & FMODE_WRITE;
	const struct provcap_recent_path *known;
	struct provcap_recent_path printed;

	if (unlikely(event->verdict.filter) || !event->scratch_left) {
		provcap_event_add_path(event, PROVCAP_FIELD_PATH, path);
		return;
	}
	known = provcap_recent_path_find(path, writes);
	if (!known) {
		printed.text = provcap_path_print(
			path, provcap_event_scratch(event, PROVCAP_PATH_ROOM));
		printed.host =
			keep(event, provcap_path_find_on_host(
					    path, NULL, &printed.text,
					    event->scratch, path_room(event)));
		provcap_recent_path_offer(path, writes, &printed);
		known = &printed;
	}
	provcap_event_add_both_paths(event, PROVCAP_FIELD_PATH, known->text,
				     known->host);
	provcap_event_add_location(event, PROVCAP_FIELD_LOCATION, path->dentry,
				   NULL);
}

/*
 * Add the path of @name in the directory @parent, whether or not that name
 * exists now.
 */
void provcap_event_add_child_path(struct provcap_event *event, u16 id,
				  const struct path *parent, const char *name,
				  bool name_is_cut)
{
	size_t length = strlen(name);
	char *buffer = provcap_event_scratch(event, PROVCAP_PATH_ROOM + length);
	struct provcap_text text = provcap_path_print(parent, buffer);

	if (text.size) {
		char *end = (char *)text.bytes + text.size;

		if (end[-1] != '/')
			*end++ = '/';
		memcpy(end, name, length);
		text.size = end + length - text.bytes;
	}
	if (name_is_cut)
		text.flags |= PROVCAP_VALUE_TRUNCATED;
	add_names(event, id, parent, name, text);
}

/* This mirrors the way in which the builder makes edges of a record. */
noinline void provcap_event_missed(const struct provcap_event *event,
				   enum provcap_miss cause)
{
	const struct provcap_record *header = &event->header;
	enum provcap_edge edge = provcap_event_info(header->type)->edge;
	struct provcap_node process = provcap_process_node(&header->process);
	bool both = edge == PROVCAP_EDGE_LASTING || edge == PROVCAP_EDGE_COPY;
	bool inward = both || edge == PROVCAP_EDGE_IN;
	bool outward = both || edge == PROVCAP_EDGE_OUT ||
		       edge == PROVCAP_EDGE_MARK;
	bool has_object = false;

	if (!inward && !outward) {
		if (cause == PROVCAP_MISS_DROPPED)
			provcap_missed_add_type(cause, header->type);
		return;
	}
	for (unsigned int i = 0; i < event->count; i++) {
		const void *node = event->fields[i].value;

		if (provcap_field_info(event->fields[i].field.id)->value !=
		    PROVCAP_VALUE_NODE)
			continue;
		has_object = true;
		if (inward)
			provcap_missed_add_node(cause, node, PROVCAP_SOURCE);
		if (outward)
			provcap_missed_add_node(cause, node, PROVCAP_SINK);
	}
	if (inward)
		provcap_missed_add_node(cause, &process, PROVCAP_SINK);
	if (outward)
		provcap_missed_add_node(cause, &process, PROVCAP_SOURCE);
	if (has_object)
		provcap_missed_add_type(cause, header->type);
	else
		provcap_missed_add_unattributed(cause, header->type);
}

static void write_record(const struct provcap_event *event,
			 const struct provcap_reservation *reservation)
{
	const struct provcap_event_field *field = event->fields,
					 *end = field + event->count;
	struct provcap_record *record = reservation->data;
	void *at = record + 1;

	*record = event->header;
	record->seq = reservation->seq;
	record->time = provcap_now();
	for (; field < end; field++)
		at = provcap_field_write(at, &field->field, field->value);
	if (event->header.session)
		provcap_field_write(
			at,
			&(struct provcap_field){ PROVCAP_FIELD_LOGIN_UID, 0,
						 sizeof(s64) },
			&event->login_uid);
}

bool provcap_event_submit(struct provcap_event *event)
{
	enum provcap_class class = classes[event->header.type];
	struct provcap_reservation reservation;

	if (!event->is_hot)
		provcap_interrupt_bursts(event->task, event->header.type);
	if (unlikely(event->verdict.filter) &&
	    !provcap_verdict_keeps(&event->verdict)) {
		provcap_event_missed(event, PROVCAP_MISS_HIDDEN);
		return false;
	}
	if (!provcap_output_reserve(class, &event->header, event->task,
				    &reservation)) {
		provcap_event_missed(event, PROVCAP_MISS_DROPPED);
		return false;
	}

	write_record(event, &reservation);
	provcap_output_commit(class, &reservation);
	return true;
}

/* This suits only the types of record that make no edge. */
bool provcap_record_submit(const struct provcap_record *record,
			   struct task_struct *task)
{
	enum provcap_class class = classes[record->type];
	struct provcap_reservation reservation;
	struct provcap_record *copy;

	provcap_interrupt_bursts(task, record->type);
	if (!provcap_output_reserve(class, record, task, &reservation)) {
		provcap_missed_add_type(PROVCAP_MISS_DROPPED, record->type);
		return false;
	}
	copy = memcpy(reservation.data, record, record->size);
	copy->seq = reservation.seq;
	copy->time = provcap_now();
	provcap_output_commit(class, &reservation);
	return true;
}

bool provcap_event_submit_urgently(struct provcap_event *event)
{
	bool submitted = provcap_event_submit(event);

	if (!event->verdict.filter)
		provcap_output_wake_now();
	return submitted;
}

void provcap_event_lose(u16 type)
{
	rcu_read_lock();
	provcap_output_drop(classes[type], PROVCAP_DROP_TABLE, 1);
	provcap_missed_add_unattributed(PROVCAP_MISS_DROPPED, type);
	rcu_read_unlock();
}

int provcap_event_start(void)
{
	int cpu, error = provcap_mounts_start();

	if (error)
		return error;
	if (!compat_mnt_ns_layout_is_known()) {
		pr_err("this kernel lays out mount namespaces in an unknown way\n");
		return -EOPNOTSUPP;
	}

	for_each_possible_cpu(cpu) {
		per_cpu(scratch, cpu) = kvmalloc_node(SCRATCH_SIZE, GFP_KERNEL,
						      cpu_to_node(cpu));
		if (!per_cpu(scratch, cpu)) {
			provcap_event_stop();
			return -ENOMEM;
		}
	}
	return 0;
}

void provcap_event_stop(void)
{
	int cpu;

	for_each_possible_cpu(cpu)
		kvfree(per_cpu(scratch, cpu));
}
