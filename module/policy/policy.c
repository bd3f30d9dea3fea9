// SPDX-License-Identifier: GPL-2.0
/*
 * Replaces, locks and reports the policy in force, and records each change to
 * it.
 */
#include <linux/module.h>
#include <linux/random.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "attach/attach.h"
#include "flow/flow.h"
#include "policy.h"

#define RULES_TEXT_MAX 4096

/* policy_lock protects these variables. It is taken before attachment_lock. */
static struct provcap_filter *in_force;
static u64 generation;
static bool locked;
static bool unannounced; /* the last record of the policy was dropped */
static DEFINE_MUTEX(policy_lock);

/* One allocation holds the filter, its index and its own copy of the rules. */
static struct provcap_filter *make_filter(const struct provcap_rules *rules)
{
	size_t index_size = rules->slots * sizeof(struct provcap_rule_slot);
	struct provcap_filter *filter = kvzalloc(
		sizeof(*filter) + index_size + rules->size, GFP_KERNEL);
	void *index = filter + 1;

	if (!filter)
		return NULL;
	filter->secret = get_random_u64();
	filter->rules = *rules;
	filter->rules.bytes =
		memcpy(index + index_size, rules->bytes, rules->size);
	provcap_rules_index(&filter->rules, index);
	return filter;
}

/*
 * kvfree_rcu() would do, but on Linux 5.10 it leaves a block this large counted in SUnreclaim.
 * Each change of policy would then look like a leak.
 */
static void free_filter(struct rcu_head *head)
{
	kvfree(container_of(head, struct provcap_filter, rcu));
}

static void add_rules(struct provcap_event *event,
		      const struct provcap_rules *rules)
{
	char *text = provcap_event_scratch(event, RULES_TEXT_MAX);
	const struct provcap_rule *rule;
	size_t size = 0, length;
	u16 flags = 0;

	provcap_for_each_rule(rule, rules->bytes, rules->size) {
		length = provcap_rule_print(text + size, RULES_TEXT_MAX - size,
					    rule);
		if (size + length >= RULES_TEXT_MAX) {
			flags = PROVCAP_VALUE_TRUNCATED;
			break;
		}
		size += length + 1;
	}
	provcap_event_add(event, PROVCAP_FIELD_POLICY_RULES, flags, text, size);
}

static void record_policy(const char *action, const struct provcap_rules *old,
			  const struct provcap_rules *new)
{
	struct provcap_event event;

	preempt_disable();
	provcap_event_begin(&event, PROVCAP_EVENT_SENSOR_POLICY);
	provcap_event_add_string(&event, PROVCAP_FIELD_POLICY_ACTION, action);
	provcap_event_add_number(&event, PROVCAP_FIELD_POLICY_GENERATION,
				 generation);
	add_rules(&event, new);
	provcap_event_add_number(&event, PROVCAP_FIELD_POLICY_HIDES,
				 new->hides_flows);
	provcap_event_add_number(&event, PROVCAP_FIELD_POLICY_HID,
				 old->hides_flows);
	provcap_event_add_number(&event, PROVCAP_FIELD_POLICY_LOCKED, locked);
	unannounced = !provcap_event_submit(&event);
	preempt_enable();
}

static void install(struct provcap_filter *filter)
{
	in_force = filter;
	provcap_filter_install(filter);
	provcap_flow_allow_cache(!provcap_rules_have(
		&filter->rules, PROVCAP_RULE_NO_FLOW_CACHE));
	provcap_flow_clear_cache();
}

/*
 * Put @rules in force. New sites are attached before the filter is swapped, and
 * unwanted ones are detached after, so an event that both policies keep is
 * never missed.
 *
 * A policy that hides flows is recorded before the swap, and any other after
 * it. Every hidden event then falls between the record that starts a hiding
 * policy and the record that ends it.
 */
static int replace(const struct provcap_rules *rules)
{
	struct provcap_filter *old = in_force, *new = make_filter(rules);
	int error = new ? provcap_attach_wanted(rules->disabled) : -ENOMEM;

	if (error) {
		provcap_detach_unwanted(old->rules.disabled);
		kvfree(new);
		return error;
	}

	generation++;
	if (rules->hides_flows)
		record_policy("apply", &old->rules, rules);
	install(new);
	if (!rules->hides_flows)
		record_policy("apply", &old->rules, rules);

	provcap_detach_unwanted(rules->disabled);
	call_rcu(&old->rcu, free_filter);
	return 0;
}

static int refuse(struct provcap_policy *argument,
		  const struct provcap_refusal *refusal)
{
	argument->refused_offset = refusal->offset;
	strscpy_pad(argument->refusal, refusal->reason,
		    sizeof(argument->refusal));
	return refusal->too_large ? -E2BIG : -EINVAL;
}

static bool is_in_force(const struct provcap_rules *rules)
{
	return rules->size == in_force->rules.size &&
	       !memcmp(rules->bytes, in_force->rules.bytes, rules->size);
}

int provcap_policy_set(struct provcap_policy *argument)
{
	struct provcap_refusal refusal;
	struct provcap_rules rules;
	void *bytes = NULL;
	int error = 0;

	/*
	 * Rules that are too large are not copied. The check below refuses them
	 * by their size.
	 */
	if (argument->rules_size <= PROVCAP_RULES_SIZE_MAX)
		bytes = vmemdup_user(u64_to_user_ptr(argument->rules),
				     argument->rules_size);
	if (IS_ERR(bytes))
		return PTR_ERR(bytes);

	mutex_lock(&policy_lock);
	if (!provcap_rules_check(&rules, bytes, argument->rules_size, &refusal))
		error = refuse(argument, &refusal);
	else if (!is_in_force(&rules))
		error = locked ? -EROFS : replace(&rules);
	mutex_unlock(&policy_lock);

	kvfree(bytes);
	return error;
}

/*
 * copy_to_user() can block for ever on a page fault, so it works from a copy,
 * outside the lock.
 */
int provcap_policy_get(struct provcap_policy *argument)
{
	u32 room = argument->rules_size, size;
	int error = 0;
	void *bytes;

	mutex_lock(&policy_lock);
	size = in_force->rules.size;
	bytes = kvmalloc(size, GFP_KERNEL);
	if (bytes)
		memcpy(bytes, in_force->rules.bytes, size);
	mutex_unlock(&policy_lock);

	argument->rules_size = size;
	if (!bytes)
		error = -ENOMEM;
	else if (size > room)
		error = -ENOSPC;
	else if (copy_to_user(u64_to_user_ptr(argument->rules), bytes, size))
		error = -EFAULT;
	kvfree(bytes);
	return error;
}

void provcap_policy_lock(void)
{
	mutex_lock(&policy_lock);
	if (!locked) {
		locked = true;
		__module_get(THIS_MODULE);
		record_policy("lock", &in_force->rules, &in_force->rules);
	}
	mutex_unlock(&policy_lock);
}

/*
 * Record the policy again, for a recorder that did not see it applied. The
 * default policy needs no record.
 */
void provcap_policy_restate(void)
{
	mutex_lock(&policy_lock);
	if (in_force->rules.count || locked || unannounced)
		record_policy("restate", &in_force->rules, &in_force->rules);
	mutex_unlock(&policy_lock);
}

void provcap_policy_report(struct provcap_status *status)
{
	mutex_lock(&policy_lock);
	status->policy_generation = generation;
	status->policy_rules = in_force->rules.count;
	if (locked)
		status->state |= PROVCAP_STATUS_POLICY_LOCKED;
	mutex_unlock(&policy_lock);
	provcap_filter_report(status);
}

int provcap_policy_start(void)
{
	struct provcap_refusal refusal;
	struct provcap_filter *filter;
	struct provcap_rules rules;

	provcap_rules_check(&rules, "", 0, &refusal);
	filter = make_filter(&rules);
	if (!filter)
		return -ENOMEM;
	install(filter);
	provcap_filter_start();
	return 0;
}

void provcap_policy_stop(void)
{
	rcu_barrier();
	kvfree(in_force);
}
