/* SPDX-License-Identifier: GPL-2.0 */
/* A process whose debug enclaves are being read. */
#ifndef PROVCAP_DEBUGGEE_H
#define PROVCAP_DEBUGGEE_H

#include "device/device.h"
#include "ssa.h"

struct provcap_debuggee {
	struct provcap_device *device;
	pid_t pid;
	int memory;
};

/* Call provcap_debuggee_close() whether or not this succeeds. */
bool provcap_debuggee_open(struct provcap_debuggee *debuggee, pid_t pid,
			   GError **error);
void provcap_debuggee_close(struct provcap_debuggee *debuggee);

/* As much as can be read: @read says how much, and why no more. */
bool provcap_debuggee_read(struct provcap_debuggee *debuggee, u64 address,
			   void *bytes, size_t size,
			   struct provcap_enclave_read *read, GError **error);
bool provcap_debuggee_explain(const struct provcap_debuggee *debuggee,
			      const struct provcap_enclave_read *read,
			      GError **error);

/* A thread stays stopped until it is released, or this program ends. */
bool provcap_thread_stop(pid_t tid, struct user_regs_struct *registers,
			 GError **error);
void provcap_thread_release(pid_t tid);
bool provcap_thread_is_inside(const struct provcap_debuggee *debuggee,
			      const struct user_regs_struct *registers);
bool provcap_thread_enter(struct provcap_debuggee *debuggee,
			  struct user_regs_struct *registers, GError **error);

/* In core.c. @warn is told of what the core lacks. */
bool provcap_debuggee_dump(struct provcap_debuggee *debuggee, const char *path,
			   void (*warn)(const char *format, ...),
			   GError **error);

#endif
