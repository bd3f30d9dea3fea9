// SPDX-License-Identifier: GPL-2.0
/*
 * Reads a process's debug enclaves through the module, and stops its threads with
 * ptrace.
 */
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "debuggee.h"

#define ERESUME 3

bool provcap_debuggee_open(struct provcap_debuggee *debuggee, pid_t pid,
			   GError **error)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/mem", pid);
	struct provcap_enclave_read read;
	char byte;

	*debuggee = (struct provcap_debuggee){ provcap_device_open(error), pid,
					       -1 };
	if (!debuggee->device)
		return false;
	debuggee->memory = open(path, O_RDONLY | O_CLOEXEC);
	if (debuggee->memory >= 0)
		return true;
	if (errno == ENOENT || errno == ESRCH)
		return provcap_fail(error, "there is no process %d", pid);
	(void)provcap_fail(
		error,
		"no permission to ptrace process %d, and so none to read its enclaves (%s: %m)",
		pid, path);
	/*
	 * The open failed before the module was involved. Issue a read that it will
	 * refuse, so that the attempt is recorded.
	 */
	provcap_debuggee_read(debuggee, 0, &byte, 1, &read, NULL);
	return false;
}

void provcap_debuggee_close(struct provcap_debuggee *debuggee)
{
	if (debuggee->memory >= 0)
		close(debuggee->memory);
	provcap_device_close(debuggee->device);
}

bool provcap_debuggee_read(struct provcap_debuggee *debuggee, u64 address,
			   void *bytes, size_t size,
			   struct provcap_enclave_read *read, GError **error)
{
	*read = (struct provcap_enclave_read){
		.mem_fd = debuggee->memory,
		.address = address,
		.buffer = (uintptr_t)bytes,
		.length = size,
	};
	return provcap_device_read_enclave(debuggee->device, read, error);
}

bool provcap_debuggee_check_read(const struct provcap_debuggee *debuggee,
				 const struct provcap_enclave_read *read,
				 GError **error)
{
	static const char *const reasons[] = {
		[PROVCAP_READ_NO_ACCESS] = "a security module forbids it",
		[PROVCAP_READ_GONE] = "the process has ended",
		[PROVCAP_READ_NOT_ENCLAVE] =
			"it is not inside the mapping of an enclave, or not of the same one",
		[PROVCAP_READ_NOT_DEBUG] =
			"it is not a debug enclave, and the CPU lets nobody read it",
		[PROVCAP_READ_HOLE] = "the enclave has no page there",
		[PROVCAP_READ_FORBIDDEN] =
			"the CPU forbids it, as it does most of a TCS",
	};
	bool unknown = read->outcome == PROVCAP_READ_HOLE &&
		       !read->enclave.generation;

	return !read->outcome ||
	       provcap_fail(error, "cannot read 0x%llx in process %d: %s%s",
			    read->address + read->length, debuggee->pid,
			    read->outcome < G_N_ELEMENTS(reasons) ?
				    reasons[read->outcome] :
				    "the module refused",
			    unknown ? ", or is not a debug enclave" : "");
}

bool provcap_thread_stop(pid_t tid, struct provcap_sgx_registers *registers,
			 GError **error)
{
	int status;

	if (ptrace(PTRACE_SEIZE, tid, NULL, NULL) != 0 ||
	    ptrace(PTRACE_INTERRUPT, tid, NULL, NULL) != 0)
		return provcap_fail(
			error,
			"cannot stop thread %d (%m): is another debugger attached?",
			tid);
	/*
	 * If a signal stops the thread before our interrupt does, deliver it and
	 * wait again.
	 */
	while (waitpid(tid, &status, __WALL) == tid && WIFSTOPPED(status) &&
	       status >> 16 != PTRACE_EVENT_STOP) {
		ptrace(PTRACE_INTERRUPT, tid, NULL, NULL);
		ptrace(PTRACE_CONT, tid, NULL, (long)WSTOPSIG(status));
	}
	return ptrace(PTRACE_GETREGSET, tid, (long)NT_PRSTATUS,
		      &(struct iovec){ registers, sizeof(*registers) }) == 0 ||
	       provcap_fail(error, "thread %d has ended", tid);
}

void provcap_thread_release(pid_t tid)
{
	ptrace(PTRACE_DETACH, tid, NULL, NULL);
}

/*
 * When the CPU interrupts a thread in an enclave, it hides the real registers. The
 * thread then has ERESUME in RAX, the address of its thread control structure (TCS)
 * in RBX, and in both RIP and RCX that of the code that is to resume it. That code
 * need not start with ENCLU, and Gramine's does not. A system call also leaves RIP in
 * RCX, but it has a number.
 */
bool provcap_thread_is_inside(const struct provcap_sgx_registers *registers)
{
	return registers->rax == ERESUME && registers->rip == registers->rcx &&
	       (long)registers->orig_rax < 0;
}

static bool fetch(void *debuggee, u64 address, void *bytes, size_t size,
		  GError **error)
{
	struct provcap_enclave_read read;

	return provcap_debuggee_read(debuggee, address, bytes, size, &read,
				     error) &&
	       provcap_debuggee_check_read(debuggee, &read, error);
}

bool provcap_thread_enclave_registers(struct provcap_debuggee *debuggee,
				      struct provcap_sgx_registers *registers,
				      GError **error)
{
	struct provcap_enclave_next next = { 0 };
	struct provcap_enclave_read read;
	char byte;

	if (!provcap_debuggee_read(debuggee, registers->rbx, &byte, 1, &read,
				   error) ||
	    !provcap_debuggee_check_read(debuggee, &read, error))
		return false;
	while (provcap_device_next_enclave(debuggee->device, &next, error)) {
		if (!memcmp(&next.enclave.node, &read.enclave,
			    sizeof(read.enclave)))
			return provcap_ssa_read(&next.enclave, registers->rbx,
						fetch, debuggee, registers,
						error);
	}
	return !*error &&
	       provcap_fail(
		       error,
		       "the module did not see this enclave created, so its frames cannot be found");
}
