/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Declares the filter, which is the policy in the form that hooks consult.
 * policy.c replaces it.
 *
 * Hooks call these functions with preemption off, which is also the RCU
 * read-side section that keeps a filter from being freed.
 */
#ifndef PROVCAP_FILTER_H
#define PROVCAP_FILTER_H

#include <linux/cgroup.h>

#include "common/rules.h"

#define PROVCAP_FILTER_CGROUPS 512
#define PROVCAP_FILTER_MATCHES 2048

struct provcap_text;

/*
 * Each entry of the two caches holds a key and its answer in one word, so they
 * need no lock.
 */
struct provcap_filter {
	struct rcu_head rcu;
	struct provcap_rules rules;
	u64 secret;
	/* Twice the cgroup's id, plus 1 if it is excluded. */
	u64 cgroups[PROVCAP_FILTER_CGROUPS];
	u64 matches[PROVCAP_FILTER_MATCHES];
};

/*
 * How an event's path matches the rules. If it has two paths, the match that is
 * later in this list counts.
 */
enum provcap_path_match {
	PROVCAP_MATCH_NONE,
	PROVCAP_MATCH_EXCLUDED,
	PROVCAP_MATCH_ORDINARY,
	PROVCAP_MATCH_ALWAYS,
};

/* What the checks have found so far about one event. */
struct provcap_verdict {
	/* NULL once the event is sure to be kept. */
	struct provcap_filter *filter;
	u16 type;
	u8 match;
	bool hidden; /* it is hidden however its paths match */
	bool actor_excluded; /* by comm or uid */
};

/*
 * Both of these point to the filter in force, or are NULL so that hooks can
 * skip it. The first is set if the policy can hide any event, and the second if
 * it has a cgroup rule.
 */
extern struct provcap_filter __rcu *provcap_hiding_filter;
extern struct provcap_filter __rcu *provcap_cgroup_filter;
DECLARE_PER_CPU(u64, provcap_filtered);

void provcap_filter_start(void);
void provcap_filter_install(struct provcap_filter *filter);
const struct provcap_rules *provcap_filter_rules(void);
void provcap_filter_report(struct provcap_status *status);
void provcap_filter_add_unseen(void);

bool provcap_filter_walk_cgroup(struct provcap_filter *filter,
				struct cgroup *cgroup);

static inline bool provcap_filter_excludes(struct provcap_filter *filter,
					   struct cgroup *cgroup)
{
	u64 id = cgroup_id(cgroup);
	u64 word = READ_ONCE(filter->cgroups[id % PROVCAP_FILTER_CGROUPS]);

	if (likely(word / 2 == id))
		return word % 2;
	return provcap_filter_walk_cgroup(filter, cgroup);
}

/*
 * Whether a cgroup rule excludes the current task, so that a hook need not run
 * at all. If so, one filtered event is counted.
 */
static inline bool provcap_filter_skips_current(void)
{
	struct provcap_filter *filter =
		rcu_dereference_sched(provcap_cgroup_filter);

	if (likely(!filter) ||
	    !provcap_filter_excludes(filter, task_dfl_cgroup(current)))
		return false;
	this_cpu_inc(provcap_filtered);
	return true;
}

/* Call these only for a verdict whose filter is not NULL. */
void provcap_verdict_check_actor(struct provcap_verdict *verdict,
				 const struct provcap_process *process,
				 struct cgroup *cgroup);
void provcap_verdict_check_path(struct provcap_verdict *verdict,
				const struct path *path,
				const struct provcap_text *text);
u64 provcap_verdict_file_key(const struct provcap_verdict *verdict,
			     const struct path *path);
bool provcap_verdict_cache_lookup(struct provcap_verdict *verdict, u64 key);
void provcap_verdict_cache_store(const struct provcap_verdict *verdict,
				 u64 key);
bool provcap_verdict_keeps(struct provcap_verdict *verdict);

#endif
