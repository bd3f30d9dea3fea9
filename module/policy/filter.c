// SPDX-License-Identifier: GPL-2.0
/*
 * Decides whether the policy in force keeps an event, by its type, actor,
 * cgroup and paths, and by sampling.
 */
#include <linux/fs_struct.h>
#include <linux/prandom.h>
#include <linux/sched/task.h>

#include "common/flow_cache.h"
#include "compat/compat.h"
#include "compat/real_time.h"
#include "emit/event.h"
#include "filter.h"
#include "object/mounts.h"

#define RULE(name) BIT(PROVCAP_RULE_##name)
#define CGROUP_RULES (RULE(INCLUDE_CGROUP) | RULE(EXCLUDE_CGROUP))
#define PATH_RULES \
	(RULE(ALWAYS_INCLUDE_PATH) | RULE(EXCLUDE_PATH) | RULE(INCLUDE_ONLY))
#define HIDING_RULES                                              \
	(CGROUP_RULES | RULE(EXCLUDE_PATH) | RULE(INCLUDE_ONLY) | \
	 RULE(EXCLUDE_COMM) | RULE(EXCLUDE_UID) | RULE(DISABLE) | \
	 RULE(SAMPLE))

/*
 * An entry in the cache of matches is a key, with an enum provcap_path_match in
 * these bits.
 */
#define MATCH_MASK 3ULL

static struct provcap_filter __rcu *current_filter __read_mostly;
struct provcap_filter __rcu *provcap_hiding_filter __read_mostly;
struct provcap_filter __rcu *provcap_cgroup_filter __read_mostly;

DEFINE_PER_CPU(u64, provcap_filtered);
static DEFINE_PER_CPU(u64, sampled);
static DEFINE_PER_CPU(struct rnd_state, sampling_rng);

void provcap_filter_start(void)
{
	prandom_seed_full_state(&sampling_rng);
}

static void add_disabled(u16 disabled)
{
	const struct provcap_event_info *info = provcap_event_info(disabled);

	if (info->edge == PROVCAP_EDGE_NONE || info->edge == PROVCAP_EDGE_ENDS)
		return;
	provcap_missed_add_unattributed(PROVCAP_MISS_HIDDEN, disabled);
	if (info->edge != PROVCAP_EDGE_OUT ||
	    (info->class != PROVCAP_CLASS_IPC &&
	     info->class != PROVCAP_CLASS_NETWORK))
		return;
	/* It is the hook of a write that records the reads that were waiting for it. */
	for (u16 type = 1; type < PROVCAP_EVENT_LIMIT; type++) {
		if (provcap_event_info(type)->class == info->class &&
		    provcap_event_info(type)->edge == PROVCAP_EDGE_IN)
			provcap_missed_add_unattributed(PROVCAP_MISS_HIDDEN,
							type);
	}
}

/*
 * Have the next sensor.missed allow for what the policy hides before any hook can see it.
 * That is its disabled events and, if it has a cgroup rule, anything at all. Any context.
 */
void provcap_filter_add_unseen(void)
{
	const struct provcap_filter *filter;

	rcu_read_lock_sched();
	filter = rcu_dereference_sched(current_filter);
	if (filter && filter->rules.hides_flows) {
		provcap_missed_demand_report(PROVCAP_MISS_HIDDEN);
		if (filter->rules.kinds & CGROUP_RULES)
			provcap_missed_add_unattributed(
				PROVCAP_MISS_HIDDEN, PROVCAP_MISSED_ANYTHING);
		for (u16 type = 1; type < PROVCAP_EVENT_LIMIT; type++) {
			if (filter->rules.disabled[type])
				add_disabled(type);
		}
	}
	rcu_read_unlock_sched();
}

/*
 * Make @filter the one in force. This needs process context. The caller may
 * free the previous filter after an RCU grace period.
 */
void provcap_filter_install(struct provcap_filter *filter)
{
	u32 kinds = filter->rules.kinds;

	provcap_filter_add_unseen();
	rcu_assign_pointer(current_filter, filter);
	provcap_filter_add_unseen();
	rcu_assign_pointer(provcap_hiding_filter,
			   kinds & HIDING_RULES ? filter : NULL);
	rcu_assign_pointer(provcap_cgroup_filter,
			   kinds & CGROUP_RULES ? filter : NULL);
}

const struct provcap_rules *provcap_filter_rules(void)
{
	return &rcu_dereference_sched(current_filter)->rules;
}

/* Add the counts of filtered and sampled events to @status. Any context. */
void provcap_filter_report(struct provcap_status *status)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		status->filtered += READ_ONCE(per_cpu(provcap_filtered, cpu));
		status->sampled += READ_ONCE(per_cpu(sampled, cpu));
	}
}

/*
 * Whether the rules exclude @cgroup. The rule for its nearest ancestor decides.
 * A cgroup in the unified hierarchy is never renamed or moved, so its names can
 * be read without a lock, and the answer can be cached for as long as the
 * filter lasts.
 */
bool provcap_filter_walk_cgroup(struct provcap_filter *filter,
				struct cgroup *cgroup)
{
	const struct provcap_rules *rules = &filter->rules;
	bool excluded = rules->kinds & RULE(INCLUDE_CGROUP);
	u32 branch = PROVCAP_TREE_CGROUPS;
	u64 id = cgroup_id(cgroup);

	for (int level = 0;
	     level <= cgroup->level && branch != PROVCAP_NO_BRANCH; level++) {
		const char *name = level ? compat_cgroup_name(cgroup_ancestor(
						   cgroup, level)) :
					   "";

		branch = provcap_rules_step(rules, branch, name, strlen(name));
		if (provcap_rules_at(rules, branch))
			excluded = provcap_rules_at(rules, branch) &
				   RULE(EXCLUDE_CGROUP);
	}
	WRITE_ONCE(filter->cgroups[id % PROVCAP_FILTER_CGROUPS],
		   2 * id + excluded);
	return excluded;
}

static bool excludes_uid(const struct provcap_rules *rules, u32 uid)
{
	return provcap_rules_step(rules, PROVCAP_TREE_UIDS, &uid, sizeof(uid));
}

/*
 * Both the real and the effective uid must be excluded, so that an excluded
 * user is still recorded while running a setuid program.
 */
static bool excludes_actor(const struct provcap_rules *rules,
			   const struct provcap_process *process)
{
	if (rules->kinds & RULE(EXCLUDE_COMM) &&
	    provcap_rules_step(rules, PROVCAP_TREE_COMMS, process->comm,
			       strnlen(process->comm, sizeof(process->comm))))
		return true;
	return rules->kinds & RULE(EXCLUDE_UID) &&
	       excludes_uid(rules, process->uid) &&
	       excludes_uid(rules, process->euid);
}

/*
 * Apply the rules about the event's type and actor. This must be the first
 * check of a verdict. @cgroup is NULL if an earlier hook of the same operation
 * has already checked the cgroup.
 */
void provcap_verdict_check_actor(struct provcap_verdict *verdict,
				 const struct provcap_process *process,
				 struct cgroup *cgroup)
{
	enum provcap_class class = provcap_event_info(verdict->type)->class;
	struct provcap_filter *filter = verdict->filter;
	const struct provcap_rules *rules = &filter->rules;

	verdict->match = PROVCAP_MATCH_NONE;
	verdict->hidden = rules->disabled[verdict->type] ||
			  (cgroup && rules->kinds & CGROUP_RULES &&
			   class != PROVCAP_CLASS_SENSOR &&
			   provcap_filter_excludes(filter, cgroup));
	if (verdict->hidden)
		return;
	if (!provcap_class_is_sampleable(class)) {
		verdict->filter = NULL;
		return;
	}
	verdict->actor_excluded = excludes_actor(rules, process);
	if (!(rules->kinds & RULE(ALWAYS_INCLUDE_PATH)))
		verdict->hidden = verdict->actor_excluded;
}

/*
 * Whether the text of @path names the same file on the host. A rule hides only
 * such paths, because any user can create a mount namespace with any file at
 * any path, and can use its files from outside it too.
 */
static bool is_host_path(const struct path *path)
{
	struct path root = data_race(current->fs->root);

	if (!provcap_is_host_path(path))
		return false;
	/* The last test waits for mount_lock, and is needed only if init is in a chroot. */
	return root.dentry == root.mnt->mnt_root ||
	       (!COMPAT_REAL_TIME && path_is_under(path, &root));
}

static enum provcap_path_match match_path(const struct provcap_rules *rules,
					  u16 type, const struct path *path,
					  const struct provcap_text *text)
{
	u32 kinds;

	/*
	 * A truncated path has lost its start, so it could be in any directory.
	 */
	if (text->flags & PROVCAP_VALUE_TRUNCATED)
		return rules->kinds & RULE(ALWAYS_INCLUDE_PATH) ?
			       PROVCAP_MATCH_ALWAYS :
			       PROVCAP_MATCH_ORDINARY;

	kinds = provcap_rules_match(rules, PROVCAP_TREE_PATHS, text->bytes,
				    text->size);
	if (kinds & RULE(ALWAYS_INCLUDE_PATH))
		return PROVCAP_MATCH_ALWAYS;
	if (!kinds &&
	    (!rules->confined[type] ||
	     provcap_rules_match(rules, PROVCAP_TREE_INCLUDE_ONLY + type,
				 text->bytes, text->size)))
		return PROVCAP_MATCH_ORDINARY;
	return rules->kinds & RULE(EXCLUDE_IN_ALL_MOUNTS) ||
			       is_host_path(path) ?
		       PROVCAP_MATCH_EXCLUDED :
		       PROVCAP_MATCH_ORDINARY;
}

/*
 * Apply the rules about paths. @text is the current task's path for @path, or
 * for a name in that directory.
 */
void provcap_verdict_check_path(struct provcap_verdict *verdict,
				const struct path *path,
				const struct provcap_text *text)
{
	const struct provcap_rules *rules = &verdict->filter->rules;
	enum provcap_path_match match;

	if (verdict->hidden || !(rules->kinds & PATH_RULES))
		return;
	match = match_path(rules, verdict->type, path, text);
	verdict->match = max_t(u8, verdict->match, match);
}

/*
 * The key under which the match of an open file is cached, or zero if its path
 * cannot affect the verdict. The key includes the count of rename_lock, so any
 * rename invalidates it. Nothing tells us when the host's mounts move, so it
 * also changes every second.
 */
u64 provcap_verdict_file_key(const struct provcap_verdict *verdict,
			     const struct path *path)
{
	const struct inode *inode = d_inode(path->dentry);
	const struct fs_struct *fs = current->fs;
	u64 secret = verdict->filter->secret;
	u64 words[] = {
		(unsigned long)path->mnt,
		(unsigned long)path->dentry,
		inode->i_ino ^ (u64)inode->i_generation << 32,
		fs ? (unsigned long)data_race(fs->root.mnt) : 0,
		fs ? (unsigned long)data_race(fs->root.dentry) : 0,
		jiffies / HZ << 32 |
			raw_read_seqcount(&rename_lock.seqcount.seqcount),
	};
	u64 key = verdict->type;

	if (verdict->hidden || !(verdict->filter->rules.kinds & PATH_RULES))
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		key = provcap_cache_mix(key ^ words[i] ^ secret, secret | 1);
	return key | MATCH_MASK;
}

static u64 *match_slot(const struct provcap_verdict *verdict, u64 key)
{
	return &verdict->filter->matches[(key >> 32) % PROVCAP_FILTER_MATCHES];
}

bool provcap_verdict_cache_lookup(struct provcap_verdict *verdict, u64 key)
{
	u64 word = READ_ONCE(*match_slot(verdict, key));

	if ((word | MATCH_MASK) != key)
		return false;
	verdict->match = word & MATCH_MASK;
	return true;
}

void provcap_verdict_cache_store(const struct provcap_verdict *verdict, u64 key)
{
	WRITE_ONCE(*match_slot(verdict, key),
		   (key & ~MATCH_MASK) | verdict->match);
}

static bool is_always_included(const struct provcap_verdict *verdict,
			       enum provcap_class class)
{
	/*
	 * A file event with no path, such as one for an extended attribute,
	 * could be in any directory.
	 */
	if (verdict->match == PROVCAP_MATCH_NONE)
		return class == PROVCAP_CLASS_FILE &&
		       verdict->filter->rules.kinds & RULE(ALWAYS_INCLUDE_PATH);
	return verdict->match == PROVCAP_MATCH_ALWAYS;
}

/*
 * Give the final answer, after the other checks. An event that is not kept is
 * counted as filtered or as sampled.
 */
bool provcap_verdict_keeps(struct provcap_verdict *verdict)
{
	enum provcap_class class = provcap_event_info(verdict->type)->class;
	u32 kept = verdict->filter->rules.kept[class];

	if (verdict->hidden || !is_always_included(verdict, class)) {
		if (verdict->hidden || verdict->actor_excluded ||
		    verdict->match == PROVCAP_MATCH_EXCLUDED) {
			this_cpu_inc(provcap_filtered);
			return false;
		}
		if (kept < PROVCAP_SAMPLE_ALL &&
		    reciprocal_scale(
			    prandom_u32_state(this_cpu_ptr(&sampling_rng)),
			    PROVCAP_SAMPLE_ALL) >= kept) {
			this_cpu_inc(sampled);
			return false;
		}
	}
	verdict->filter = NULL;
	return true;
}
