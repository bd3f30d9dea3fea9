// SPDX-License-Identifier: GPL-2.0
/*
 * Records changes to the cgroups of the unified hierarchy.
 *
 * These tracepoints run with interrupts off, and supply the cgroup's path. Each
 * record wakes the readers at once, because the recorder looks up a container's
 * metadata, which may be gone a moment after its cgroup appears.
 */
#include <linux/cgroup.h>
#include <trace/events/cgroup.h>

#include "hooks.h"

static void record_cgroup(u16 type, struct cgroup *cgroup, const char *path,
			  struct task_struct *target)
{
	struct provcap_event event;
	struct provcap_node node;

	if (cgroup->root->hierarchy_id)
		return;

	provcap_event_begin(&event, type);
	provcap_event_concerns(&event, cgroup);
	if (target) {
		node = provcap_task_node(target);
		provcap_event_add_node(&event, PROVCAP_FIELD_TARGET, &node);
	}
	provcap_event_add_number(&event, PROVCAP_FIELD_CGROUP,
				 cgroup_id(cgroup));
	provcap_event_add_string(&event, PROVCAP_FIELD_CGROUP_PATH, path);
	provcap_event_submit_urgently(&event);
}

PROVCAP_TRACEPOINT_HOOK(cgroup_mkdir, (struct cgroup *, cgroup),
			(const char *, path))
{
	record_cgroup(PROVCAP_EVENT_CGROUP_CREATE, cgroup, path, NULL);
}

PROVCAP_TRACEPOINT_HOOK(cgroup_attach_task, (struct cgroup *, cgroup),
			(const char *, path), (struct task_struct *, task),
			(bool, whole_process))
{
	record_cgroup(PROVCAP_EVENT_CGROUP_MOVE, cgroup, path, task);
}

PROVCAP_TRACEPOINT_HOOK(cgroup_notify_populated, (struct cgroup *, cgroup),
			(const char *, path), (int, populated))
{
	record_cgroup(populated ? PROVCAP_EVENT_CGROUP_FILL :
				  PROVCAP_EVENT_CGROUP_EMPTY,
		      cgroup, path, NULL);
}

const struct provcap_site provcap_cgroup_sites[] = {
	{ PROVCAP_TRACEPOINT(cgroup_mkdir), PROVCAP_FOR(EVENT(CGROUP_CREATE)),
	  .any_cgroup = true },
	{ PROVCAP_TRACEPOINT(cgroup_attach_task),
	  PROVCAP_FOR(EVENT(CGROUP_MOVE)), .any_cgroup = true },
	{ PROVCAP_TRACEPOINT(cgroup_notify_populated),
	  PROVCAP_FOR(EVENT(CGROUP_FILL), EVENT(CGROUP_EMPTY)),
	  .any_cgroup = true },
	{},
};
