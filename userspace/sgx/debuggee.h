/* SPDX-License-Identifier: GPL-2.0 */
/* Inspects the debuggee, which is a process whose debug enclaves are being read. */
#ifndef PROVCAP_DEBUGGEE_H
#define PROVCAP_DEBUGGEE_H

#include "device/device.h"
#include "ssa.h"

struct provcap_debuggee {
	struct provcap_device *device;
	pid_t pid;
	int memory; /* an open /proc/PID/mem, which proves the right to ptrace */
};

/* Call provcap_debuggee_close() whether or not this succeeds. */
bool provcap_debuggee_open(struct provcap_debuggee *debuggee, pid_t pid,
			   GError **error);
void provcap_debuggee_close(struct provcap_debuggee *debuggee);

/*
 * Reads as much of the range as it can. @read says how much that was, and why it
 * ended.
 */
bool provcap_debuggee_read(struct provcap_debuggee *debuggee, u64 address,
			   void *bytes, size_t size,
			   struct provcap_enclave_read *read, GError **error);
/* Returns whether @read is complete. If it is not, *@error says why. */
bool provcap_debuggee_check_read(const struct provcap_debuggee *debuggee,
				 const struct provcap_enclave_read *read,
				 GError **error);

/*
 * Stops a thread and gets its registers. It stays stopped until it is released, or
 * until this program ends.
 */
bool provcap_thread_stop(pid_t tid, struct provcap_sgx_registers *registers,
			 GError **error);
/* Detaches from a thread. One that a signal had stopped beforehand stays stopped. */
void provcap_thread_release(pid_t tid);
/* Returns whether a thread with these @registers was interrupted inside an enclave. */
bool provcap_thread_is_inside(const struct provcap_sgx_registers *registers);
/*
 * Replaces the @registers of such a thread with those that it had inside the
 * enclave.
 */
bool provcap_thread_enclave_registers(struct provcap_debuggee *debuggee,
				      struct provcap_sgx_registers *registers,
				      GError **error);

/*
 * Writes an ELF core file of the enclaves. Only its owner can read it, and it
 * replaces @path only once it is complete. @warn is told of anything that had to be
 * left out.
 */
bool provcap_debuggee_dump(struct provcap_debuggee *debuggee, const char *path,
			   void (*warn)(const char *format, ...),
			   GError **error);

#endif
