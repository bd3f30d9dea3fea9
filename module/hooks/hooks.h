/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Declares the tables of sites, and the helpers that hooks share. attach/hook.h
 * says how to write a hook.
 */
#ifndef PROVCAP_HOOKS_H
#define PROVCAP_HOOKS_H

#include <linux/cred.h>

#include "arch/arch.h"
#include "attach/hook.h"
#include "emit/event.h"

/* Short names for the lists of events in PROVCAP_FOR(). */
#define EVENT(name) PROVCAP_EVENT_##name
#define PROVCAP_FLOW_EVENTS                                                   \
	EVENT(FILE_READ), EVENT(FILE_WRITE), EVENT(PIPE_READ),                \
		EVENT(PIPE_WRITE), EVENT(SOCKET_RECEIVE), EVENT(SOCKET_SEND), \
		EVENT(TERMINAL_READ), EVENT(TERMINAL_WRITE)

/*
 * Ends the row of a site that belongs to a protocol or filesystem, which the configuration
 * @option may have built as the module @name. A function in it has a new address
 * each time that it is loaded, and the shared ftrace_ops never forgets one, so
 * the site gets its own.
 */
#define PROVCAP_IN_MODULE(option, name)                       \
	.module = IS_MODULE(option) ? name : NULL,            \
	.symbol_prefix = IS_MODULE(option) ? name ":" : NULL, \
	.optional = !IS_ENABLED(option), .hot = true

/* The sites of a table are attached in order, and detached in reverse. */
extern const struct provcap_site provcap_process_sites[];
extern const struct provcap_site provcap_file_sites[];
extern const struct provcap_site provcap_name_sites[];
extern const struct provcap_site provcap_attribute_sites[];
extern const struct provcap_site provcap_splice_sites[];
extern const struct provcap_site provcap_mapping_sites[];
extern const struct provcap_site provcap_tcp_sites[];
extern const struct provcap_site provcap_socket_sites[];
extern const struct provcap_site provcap_message_sites[];
extern const struct provcap_site provcap_datagram_sites[];
extern const struct provcap_site provcap_sctp_sites[];
extern const struct provcap_site provcap_vsock_sites[];
extern const struct provcap_site provcap_ipc_sites[];
extern const struct provcap_site provcap_other_process_sites[];
extern const struct provcap_site provcap_credential_sites[];
extern const struct provcap_site provcap_namespace_sites[];
extern const struct provcap_site provcap_cgroup_sites[];
extern const struct provcap_site provcap_kernel_sites[];
extern const struct provcap_site provcap_eviction_sites[];
extern const struct provcap_site provcap_session_sites[];
extern const struct provcap_site provcap_denial_sites[];
extern const struct provcap_site provcap_clock_sites[];
extern const struct provcap_site provcap_dns_sites[];
extern const struct provcap_site provcap_translation_sites[];
extern const struct provcap_site provcap_alternative_sites[];

int provcap_hooks_start(void);
void provcap_hooks_stop(void);

int provcap_describe_running(u32 *next_pid);

/* running.c calls these too, besides their own hooks. Preemption must be off. */
void provcap_record_mapping(struct task_struct *task,
			    const struct vm_area_struct *vma);
void provcap_record_tracing(struct task_struct *tracee,
			    struct task_struct *tracer);

void provcap_record_running_session(struct task_struct *task,
				    struct task_struct *parent);

void provcap_imply_mapping(const struct provcap_node *file);

/* The hooks for these are in compat/alternative_sites.c. */
void provcap_record_anonymous_file(const char *name);
void provcap_record_saved_rmdir(long result);
void provcap_record_chattr(const struct inode *inode, int result,
			   bool immutable, bool append_only);

/* Kernel threads do not act for any one process, and are not recorded. */
static inline bool provcap_in_kernel_thread(void)
{
	return current->flags & PF_KTHREAD;
}

/*
 * Whether a user's task is running this code, rather than an interrupt or a
 * kernel thread.
 */
static inline bool provcap_in_user_task(void)
{
	return in_task() && !provcap_in_kernel_thread();
}

/*
 * Whether override_creds() is in effect, as it is while overlayfs works on its
 * own layers for the process.
 */
static inline bool provcap_creds_overridden(void)
{
	return current_cred() != current_real_cred();
}

#endif
