// SPDX-License-Identifier: GPL-2.0
/*
 * Decides which sites are attached, from the events that the policy has
 * disabled and the modules that are loaded. engine.c chooses how each one is
 * attached.
 */
#include <linux/module.h>
#include <linux/mutex.h>
#include <linux/slab.h>

#include "attach.h"
#include "engine.h"

/*
 * The array is allocated at load and freed at unload. attachment_lock protects
 * its elements.
 */
static struct provcap_attachment *attachments;
static size_t attachment_count;
static DEFINE_MUTEX(attachment_lock);

/* A site is wanted unless every event that needs it is @disabled. */
static bool is_wanted(const struct provcap_site *site, const bool *disabled)
{
	const u8 *event = site->events;

	while (event && disabled && *event && disabled[*event])
		event++;
	return !event || *event;
}

static int attach_site(struct provcap_attachment *attachment)
{
	const struct provcap_site *site = attachment->site;
	int error;

	if (attachment->differs) {
		pr_notice(
			"this kernel's %s() has another prototype, so its events are missing\n",
			site->name);
		attachment->missing = true;
		return 0;
	}
	error = provcap_engine_attach(attachment);
	if (error == -ENOENT && site->optional)
		return 0;
	attachment->missing = error == -ENOENT;
	if (attachment->missing) {
		pr_notice(
			"this kernel has no site %s, so its events are missing\n",
			site->name);
		return 0;
	}
	if (error)
		pr_err("cannot attach to %s (error %d)\n", site->name, error);
	return error;
}

/* find_module() is not exported, but each module has a folder beside ours in sysfs. */
static bool is_loaded(const char *module)
{
	struct kobject *found =
		kset_find_obj(THIS_MODULE->mkobj.kobj.kset, module);

	kobject_put(found);
	return found;
}

/*
 * Attach a site before its module's code first runs, and detach it before that
 * code is freed. A module is not yet in sysfs while it is coming, so a site that
 * becomes wanted just then is attached once the module is live.
 */
static void follow_module(struct provcap_attachment *attachment,
			  unsigned long state)
{
	attachment->missing = false;
	if (state == MODULE_STATE_GOING) {
		provcap_engine_detach(attachment);
		attachment->ip = 0;
	} else if (attachment->wanted && !attachment->method &&
		   attach_site(attachment)) {
		attachment->missing = true;
	}
}

static int on_module_notice(struct notifier_block *notifier,
			    unsigned long state, void *data)
{
	struct module *module = data;

	mutex_lock(&attachment_lock);
	for (size_t i = 0; i < attachment_count; i++) {
		const char *name = attachments[i].site->module;

		if (name && !strcmp(name, module->name))
			follow_module(&attachments[i], state);
	}
	provcap_notifier_call(state, module);
	mutex_unlock(&attachment_lock);
	return NOTIFY_DONE;
}

static struct notifier_block module_notifier = {
	.notifier_call = on_module_notice,
};

/*
 * Attach the wanted sites, in the order of their tables. After an error, the
 * caller undoes this by calling provcap_detach_unwanted() with the previous set
 * of disabled events.
 */
int provcap_attach_wanted(const bool *disabled)
{
	int error = 0;

	mutex_lock(&attachment_lock);
	for (size_t i = 0; i < attachment_count && !error; i++) {
		struct provcap_attachment *attachment = &attachments[i];
		const char *module = attachment->site->module;

		attachment->wanted |= is_wanted(attachment->site, disabled);
		if (attachment->site->fallback && attachment[-1].method)
			continue;
		if (attachment->wanted && !attachment->method &&
		    !attachment->missing && (!module || is_loaded(module)))
			error = attach_site(attachment);
	}
	mutex_unlock(&attachment_lock);
	return error;
}

/*
 * Detach the sites that are no longer wanted, in the reverse order of their
 * tables.
 */
void provcap_detach_unwanted(const bool *disabled)
{
	mutex_lock(&attachment_lock);
	for (size_t i = attachment_count; i--;) {
		if (is_wanted(attachments[i].site, disabled))
			continue;
		provcap_engine_detach(&attachments[i]);
		attachments[i].wanted = attachments[i].missing = false;
	}
	mutex_unlock(&attachment_lock);
}

/* Count the sites in @tables, and put them in @list unless it is NULL. */
static size_t list_sites(const struct provcap_site *const *tables,
			 struct provcap_attachment *list)
{
	size_t count = 0;

	for (; *tables; tables++) {
		for (const struct provcap_site *site = *tables; site->name;
		     site++, count++) {
			if (list)
				list[count].site = site;
		}
	}
	return count;
}

/* Attach every site. @tables ends with NULL, and each table with an empty row. */
int provcap_attach(const struct provcap_site *const *tables)
{
	int error = provcap_engine_start();

	if (error)
		return error;
	attachments = kvcalloc(list_sites(tables, NULL), sizeof(*attachments),
			       GFP_KERNEL);
	if (attachments)
		attachment_count = list_sites(tables, attachments);

	error = attachments ? provcap_check_prototypes(attachments,
						       attachment_count) :
			      -ENOMEM;
	register_module_notifier(&module_notifier);
	error = error ?: provcap_attach_wanted(NULL);
	if (error)
		provcap_detach();
	return error;
}

/* Detach every site. No hook is running when this returns. */
void provcap_detach(void)
{
	unregister_module_notifier(&module_notifier);
	while (attachment_count)
		provcap_engine_detach(&attachments[--attachment_count]);
	provcap_engine_stop();
	provcap_ftrace_stay_if_stranded();
	tracepoint_synchronize_unregister();
	kvfree(attachments);
}

static void add_missing(struct provcap_status *status, const char *name)
{
	char *names = status->missing_sites;
	size_t length = strlen(names);

	status->missing_site_count++;
	if (length + strlen(name) + 1 < sizeof(status->missing_sites))
		sprintf(names + length, "%s%s", length ? " " : "", name);
}

/*
 * Fill in the engine and the missing sites. This also runs the self-test, counts
 * the calls that kretprobes have missed as drops, and retries failed detaches.
 */
void provcap_attach_report(struct provcap_status *status)
{
	strscpy(status->engine, provcap_attach_engine(),
		sizeof(status->engine));

	mutex_lock(&attachment_lock);
	provcap_ftrace_retry_detach();
	if (!provcap_engine_self_test())
		status->state |= PROVCAP_STATUS_BLIND;
	for (size_t i = 0; i < attachment_count; i++) {
		const struct provcap_method *method = attachments[i].method;

		if (attachments[i].missing)
			add_missing(status, attachments[i].site->name);
		else if (method && method->count_misses)
			method->count_misses(&attachments[i]);
	}
	mutex_unlock(&attachment_lock);
}
