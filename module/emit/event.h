/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The interface through which a hook makes a record.
 *
 * The hook begins a struct provcap_event on its stack, and adds pointers to its
 * values. provcap_event_submit() then reserves room in the ring and copies them
 * there.
 *
 * Preemption must be off from begin to submit, and a CPU builds one event at a
 * time in each context. Paths are printed into per-CPU scratch space, which
 * only task context may use, so an event in an interrupt has none.
 */
#ifndef PROVCAP_EVENT_H
#define PROVCAP_EVENT_H

#include <linux/audit.h>
#include <linux/sched.h>

#include "common/record.h"
#include "missed.h"
#include "path.h"
#include "policy/filter.h"
#include "state/task_flags.h"

#define PROVCAP_EVENT_FIELDS 24

/* The login that a task descends from. Without one, @session is zero. */
struct provcap_login {
	u32 session;
	u32 uid;
};

struct provcap_event {
	struct provcap_record header;
	/* The task that acts, or NULL if only its description is known. */
	struct task_struct *task;
	s64 login_uid; /* the last field, if the header has a session */
	struct provcap_verdict verdict;
	bool is_hot; /* it records a hot flow, and so begins no turn; see flow/burst.h */
	unsigned int count;
	struct provcap_event_field {
		struct provcap_field field;
		const void *value;
		s64 number;
	} fields[PROVCAP_EVENT_FIELDS];
	char *scratch;
	size_t scratch_left;
};

/* The process of a record that is about the module itself. */
extern const struct provcap_process provcap_sensor;

/* This is called before each record of a process with PROVCAP_TASK_BURSTS, unless that is hot. */
extern void (*provcap_event_interrupts)(struct task_struct *task, u16 type);

/* A record of @type is about to be made for @task, which may be NULL. */
static __always_inline void provcap_interrupt_bursts(struct task_struct *task,
						     u16 type)
{
	if (task && unlikely(provcap_task_flag_test(task, PROVCAP_TASK_BURSTS)))
		provcap_event_interrupts(task, type);
}

int provcap_event_start(void);
void provcap_event_stop(void);

void provcap_process_describe(struct provcap_process *process,
			      struct task_struct *task);

void provcap_event_begin_as(struct provcap_event *event, u16 type,
			    const struct provcap_process *process);
void provcap_event_add_login(struct provcap_event *event,
			     struct provcap_login login);
void provcap_event_begin_for(struct provcap_event *event, u16 type,
			     struct task_struct *task);
void *provcap_event_scratch(struct provcap_event *event, size_t size);

/* These three also add the file's path on the host, and its location, where it needs them. */
void provcap_event_add_path(struct provcap_event *event, u16 id,
			    const struct path *path);
void provcap_event_add_child_path(struct provcap_event *event, u16 id,
				  const struct path *parent, const char *name,
				  bool name_is_cut);
void provcap_event_add_printed_path(struct provcap_event *event, u16 id,
				    const struct path *path,
				    struct provcap_text text);

/* The same for the @path of the open @file, which is often that of the thread's last record. */
void provcap_event_add_open_path(struct provcap_event *event,
				 const struct path *path,
				 const struct file *file);

/* This adds only the path, and the policy's rules for paths do not look at it. */
void provcap_event_add_plain_path(struct provcap_event *event, u16 id,
				  const struct path *path);
void provcap_event_add_copy(struct provcap_event *event, u16 id,
			    const char *string);

void provcap_event_add_both_paths(struct provcap_event *event, u16 id,
				  struct provcap_text text,
				  struct provcap_text host);
void provcap_event_add_location(struct provcap_event *event, u16 id,
				struct dentry *dentry, const char *name);

/*
 * Ask early whether the policy keeps the event, before the work of building it.
 * @file is the open file that it is about, or NULL. The answer for a file is
 * cached, so its path is seldom printed.
 */
bool provcap_event_passes_filter(struct provcap_event *event,
				 struct file *file);

static inline bool provcap_event_wanted(struct provcap_event *event,
					struct file *file)
{
	return likely(!event->verdict.filter) ||
	       provcap_event_passes_filter(event, file);
}

/*
 * Say that the event is also about @cgroup. It is kept if the policy keeps
 * either that cgroup or the actor's.
 */
void provcap_event_concerns(struct provcap_event *event, struct cgroup *cgroup);

/* Returns false if the record was filtered out or dropped. Both are counted. */
bool provcap_event_submit(struct provcap_event *event);
/* The same for a whole record, which the policy has let through earlier. @task may be NULL. */
bool provcap_record_submit(const struct provcap_record *record,
			   struct task_struct *task);
/* As provcap_event_submit(), but also wakes the readers at once. */
bool provcap_event_submit_urgently(struct provcap_event *event);
/*
 * Count as dropped an event that cannot be recorded because one of our tables
 * is full.
 */
void provcap_event_lose(u16 type);
/* Remember what @event was about, since it will have no record. See missed.h. */
void provcap_event_missed(const struct provcap_event *event,
			  enum provcap_miss cause);

static inline void provcap_event_begin(struct provcap_event *event, u16 type)
{
	provcap_event_begin_for(event, type, current);
}

/*
 * Add a field. @value is not copied, and must stay in place until the event is
 * submitted.
 */
static __always_inline void provcap_event_add(struct provcap_event *event,
					      u16 id, u16 flags,
					      const void *value, u32 size)
{
	struct provcap_event_field *added = &event->fields[event->count];

	if (WARN_ON_ONCE(event->count == PROVCAP_EVENT_FIELDS))
		return;
	event->count++;
	added->field = (struct provcap_field){ id, flags, size };
	added->value = value;
	event->header.size += provcap_field_span(size);
}

static inline void provcap_event_add_number(struct provcap_event *event, u16 id,
					    s64 number)
{
	s64 *value;

	if (WARN_ON_ONCE(event->count == PROVCAP_EVENT_FIELDS))
		return;
	value = &event->fields[event->count].number;
	*value = number;
	provcap_event_add(event, id, 0, value, sizeof(*value));
}

static inline void provcap_event_add_node(struct provcap_event *event, u16 id,
					  const struct provcap_node *node)
{
	provcap_event_add(event, id, 0, node, sizeof(*node));
}

static inline void provcap_event_add_string(struct provcap_event *event, u16 id,
					    const char *string)
{
	provcap_event_add(event, id, 0, string, strlen(string));
}

static inline void provcap_event_add_text(struct provcap_event *event, u16 id,
					  struct provcap_text text)
{
	provcap_event_add(event, id, text.flags, text.bytes, text.size);
}

static inline struct provcap_login provcap_task_login(struct task_struct *task)
{
	unsigned int session = audit_get_sessionid(task);

	if (session == AUDIT_SID_UNSET)
		return (struct provcap_login){};
	return (struct provcap_login){ session,
				       __kuid_val(audit_get_loginuid(task)) };
}

/*
 * The node of @task's process. Its pid and start time survive an exec by any
 * thread, since that thread takes over the leader's.
 */
static inline struct provcap_node provcap_task_node(struct task_struct *task)
{
	return (struct provcap_node){
		.kind = PROVCAP_NODE_PROCESS,
		.volume = task->group_leader->start_boottime,
		.number = task->tgid,
		.generation = task->self_exec_id,
	};
}

#endif
