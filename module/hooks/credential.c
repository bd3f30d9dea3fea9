// SPDX-License-Identifier: GPL-2.0
/* Records changes of credentials, and the use of capabilities. */
#include <linux/security.h>
#include <linux/user_namespace.h>

#include "compat/compat.h"
#include "flow/flow.h"
#include "hooks.h"

#define NAMED(name) [CAP_##name] = "CAP_" #name

/* clang-format off */
static const char *const capability_names[CAP_LAST_CAP + 1] = {
	NAMED(CHOWN), NAMED(DAC_OVERRIDE), NAMED(DAC_READ_SEARCH),
	NAMED(FOWNER), NAMED(FSETID), NAMED(KILL),
	NAMED(SETGID), NAMED(SETUID), NAMED(SETPCAP),
	NAMED(LINUX_IMMUTABLE), NAMED(NET_BIND_SERVICE), NAMED(NET_BROADCAST),
	NAMED(NET_ADMIN), NAMED(NET_RAW), NAMED(IPC_LOCK),
	NAMED(IPC_OWNER), NAMED(SYS_MODULE), NAMED(SYS_RAWIO),
	NAMED(SYS_CHROOT), NAMED(SYS_PTRACE), NAMED(SYS_PACCT),
	NAMED(SYS_ADMIN), NAMED(SYS_BOOT), NAMED(SYS_NICE),
	NAMED(SYS_RESOURCE), NAMED(SYS_TIME), NAMED(SYS_TTY_CONFIG),
	NAMED(MKNOD), NAMED(LEASE), NAMED(AUDIT_WRITE),
	NAMED(AUDIT_CONTROL), NAMED(SETFCAP), NAMED(MAC_OVERRIDE),
	NAMED(MAC_ADMIN), NAMED(SYSLOG), NAMED(WAKE_ALARM),
	NAMED(BLOCK_SUSPEND), NAMED(AUDIT_READ), NAMED(PERFMON),
	NAMED(BPF), NAMED(CHECKPOINT_RESTORE),
};
/* clang-format on */

/*
 * values_of() gives the fields from PROVCAP_FIELD_NEW_UID to
 * PROVCAP_FIELD_NEW_USER_NS, in that order.
 */
#define CRED_FIELDS (PROVCAP_FIELD_NEW_USER_NS - PROVCAP_FIELD_NEW_UID + 1)

struct cred_values {
	u64 values[CRED_FIELDS];
};

static struct cred_values values_of(const struct cred *cred)
{
	return (struct cred_values){ {
		__kuid_val(cred->uid),
		__kuid_val(cred->euid),
		__kuid_val(cred->suid),
		__kuid_val(cred->fsuid),
		__kgid_val(cred->gid),
		__kgid_val(cred->egid),
		compat_capability_mask(cred->cap_effective),
		compat_capability_mask(cred->cap_permitted),
		compat_capability_mask(cred->cap_inheritable),
		cred->user_ns->ns.inum,
	} };
}

/*
 * Every change of a task's credentials goes through commit_creds(). So does
 * every exec, even if nothing changes.
 */
PROVCAP_FUNCTION_HOOK(commit_creds, (struct cred *, new))
{
	struct cred_values before = values_of(current_real_cred());
	struct cred_values after = values_of(new);
	struct provcap_event event;

	if (provcap_in_kernel_thread() ||
	    !memcmp(&before, &after, sizeof(after)))
		return;

	provcap_event_begin(&event, PROVCAP_EVENT_CREDENTIAL_CHANGE);
	for (int i = 0; i < CRED_FIELDS; i++)
		provcap_event_add_number(&event, PROVCAP_FIELD_NEW_UID + i,
					 after.values[i]);
	provcap_event_submit(&event);
}

/*
 * This is called very often, and under any lock. It does not run for a
 * capability that was refused. Each capability is recorded once for a process.
 */
PROVCAP_LSM_HOOK(capable, (const struct cred *, cred),
		 (struct user_namespace *, namespace), (int, capability),
		 (unsigned int, options))
{
	struct provcap_node process;
	struct provcap_event event;
	u64 key;

	if (options & CAP_OPT_NOAUDIT || !provcap_in_user_task() ||
	    cred != current_real_cred() || !cap_valid(capability))
		return;

	process = provcap_task_node(current);
	key = provcap_dedup_key(PROVCAP_EVENT_CAPABILITY_USE, &process,
				capability);
	if (provcap_dedup_seen(key))
		return;

	provcap_event_begin(&event, PROVCAP_EVENT_CAPABILITY_USE);
	provcap_event_add_string(&event, PROVCAP_FIELD_CAPABILITY,
				 capability_names[capability] ?: "unknown");
	if (provcap_event_submit(&event))
		provcap_dedup_add(key);
}

const struct provcap_site provcap_credential_sites[] = {
	{ PROVCAP_FUNCTION(commit_creds),
	  PROVCAP_FOR(EVENT(CREDENTIAL_CHANGE)) },
	{ PROVCAP_LSM(capable), PROVCAP_FOR(EVENT(CAPABILITY_USE)) },
	{},
};
