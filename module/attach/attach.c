// SPDX-License-Identifier: GPL-2.0
#include <linux/fs.h>
#include <linux/mutex.h>
#include <linux/slab.h>

#include "attach.h"
#include "method.h"

static const struct {
	int (*attach)(struct provcap_attachment *attachment);
	void (*detach)(struct provcap_attachment *attachment);
} methods[] = {
	[PROVCAP_SITE_LSM] = { provcap_ftrace_attach, provcap_ftrace_detach },
	[PROVCAP_SITE_FUNCTION] = { provcap_ftrace_attach,
				    provcap_ftrace_detach },
	[PROVCAP_SITE_TRACEPOINT] = { provcap_tracepoint_attach,
				      provcap_tracepoint_detach },
	[PROVCAP_SITE_RETURN] = { provcap_return_attach,
				  provcap_return_detach },
	[PROVCAP_SITE_MODULES] = { provcap_notifier_attach,
				   provcap_notifier_detach },
};

/* The array is fixed while the device exists; the lock covers its contents. */
static struct provcap_attachment *attachments;
static size_t attachment_count;
static DEFINE_MUTEX(attachment_lock);

static bool proof_seen;

static void on_proof(void)
{
	WRITE_ONCE(proof_seen, true);
}

/*
 * Where "bpf" is not an active LSM its stubs are still there to attach to, but
 * nothing calls them. So open a file, and see whether a hook fires.
 */
static int prove_lsm_hooks_fire(void)
{
	static const struct provcap_site site =
		PROVCAP_HOT_LSM(file_open, on_proof);
	static struct provcap_attachment proof = { &site };
	struct file *root;
	int error;

	error = provcap_ftrace_attach(&proof);
	if (error) {
		pr_err("cannot attach to LSM hooks (error %d): CONFIG_BPF_LSM and kernel.ftrace_enabled=1 are needed\n",
		       error);
		return error == -ENOENT ? -EOPNOTSUPP : error;
	}
	root = filp_open("/", O_RDONLY | O_DIRECTORY, 0);
	provcap_ftrace_detach(&proof);
	if (IS_ERR(root))
		return PTR_ERR(root);
	filp_close(root, NULL);

	if (!READ_ONCE(proof_seen)) {
		pr_err("LSM hooks do not fire: add \"bpf\" to the lsm= boot parameter\n");
		return -EOPNOTSUPP;
	}
	return 0;
}

static int attach_site(struct provcap_attachment *attachment)
{
	const struct provcap_site *site = attachment->site;
	int error = methods[site->kind].attach(attachment);

	attachment->attached = !error;
	if (error == -ENOENT) {
		pr_notice(
			"this kernel has no site %s, so its events are missing\n",
			site->name);
		return 0;
	}
	if (error)
		pr_err("cannot attach to %s (error %d)\n", site->name, error);
	return error;
}

/*
 * Attach the sites of @tables in order; they are detached in reverse. The list
 * ends with NULL, and each table with an empty row.
 */
int provcap_attach(const struct provcap_site *const *tables)
{
	const struct provcap_site *const *table, *site;
	size_t count = 0;
	int error;

	error = prove_lsm_hooks_fire();
	if (error)
		return error;

	for (table = tables; *table; table++) {
		for (site = *table; site->name; site++)
			count++;
	}
	attachments = kvcalloc(count, sizeof(*attachments), GFP_KERNEL);
	if (!attachments)
		return -ENOMEM;

	for (table = tables; *table && !error; table++) {
		for (site = *table; site->name && !error; site++) {
			attachments[attachment_count].site = site;
			error = attach_site(&attachments[attachment_count++]);
		}
	}
	if (error)
		provcap_detach();
	return error;
}

/* No hook is running when this returns. */
void provcap_detach(void)
{
	while (attachment_count) {
		struct provcap_attachment *attachment =
			&attachments[--attachment_count];

		if (attachment->attached)
			methods[attachment->site->kind].detach(attachment);
	}
	tracepoint_synchronize_unregister();
	kvfree(attachments);
}

/* Returns how many sites this kernel lacks, and lists those that fit @names. */
unsigned int provcap_attach_missing(char *names, size_t size)
{
	unsigned int missing = 0;
	size_t length = 0;

	for (size_t i = 0; i < attachment_count; i++) {
		const char *name = attachments[i].site->name;

		if (attachments[i].attached)
			continue;
		missing++;
		if (length + strlen(name) + 1 < size)
			length += sprintf(names + length, "%s%s",
					  length ? " " : "", name);
	}
	return missing;
}

void provcap_attach_count_misses(void)
{
	mutex_lock(&attachment_lock);
	for (size_t i = 0; i < attachment_count; i++) {
		if (attachments[i].attached &&
		    attachments[i].site->kind == PROVCAP_SITE_RETURN)
			provcap_return_count_misses(&attachments[i]);
	}
	mutex_unlock(&attachment_lock);
}
