/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROVCAP_HOOKS_H
#define PROVCAP_HOOKS_H

#include "attach/site.h"
#include "event.h"

#define PROVCAP_ARGV_MAX 4096

/* In each table, a site that releases notes precedes those that claim them. */
extern const struct provcap_site provcap_process_sites[];
extern const struct provcap_site provcap_file_sites[];
extern const struct provcap_site provcap_name_sites[];
extern const struct provcap_site provcap_tcp_sites[];
extern const struct provcap_site provcap_message_sites[];

int provcap_hooks_start(void);
void provcap_hooks_stop(void);

int provcap_describe_running(u32 *next_pid);

/* Kernel threads act for nobody in particular, and are not recorded. */
static inline bool provcap_in_kernel_thread(void)
{
	return current->flags & PF_KTHREAD;
}

#endif
